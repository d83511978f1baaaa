import type { Reply } from '../protocol/reply.ts';

/** A reply that is easier to state than to write piece by piece. A function writes whatever else is needed. */
export type ReplyTree =
  | string
  | number
  | null
  | readonly ReplyTree[]
  | { readonly [field: string]: ReplyTree | undefined }
  | ((reply: Reply) => void);

/** Writes strings as bulk strings, numbers as integers, and objects as maps without their undefined fields. */
export function writeTree(reply: Reply, tree: ReplyTree): void {
  if (tree === null) return reply.null();
  if (typeof tree === 'string') return reply.text(tree);
  if (typeof tree === 'number') return reply.integer(tree);
  if (typeof tree === 'function') return tree(reply);
  if (Array.isArray(tree)) {
    reply.array(tree.length);
    for (const element of tree) writeTree(reply, element);
    return;
  }
  const fields = Object.entries(tree).filter((field): field is [string, ReplyTree] => field[1] !== undefined);
  reply.map(fields.length);
  for (const [name, value] of fields) {
    reply.text(name);
    writeTree(reply, value);
  }
}

export function double(value: number): ReplyTree {
  return (reply) => reply.double(value);
}

/** An array that is written as it is walked, so that only one element at a time is on the heap. */
export function listOf<T>(items: Iterable<T>, describe: (item: T) => ReplyTree, limit = Infinity): ReplyTree {
  return (reply) => {
    const start = reply.position;
    let count = 0;
    for (const item of items) {
      writeTree(reply, describe(item));
      if (++count >= limit) break;
    }
    reply.array(count, start);
  };
}

export function setOf(elements: readonly ReplyTree[]): ReplyTree {
  return (reply) => {
    reply.set(elements.length);
    for (const element of elements) writeTree(reply, element);
  };
}

/** A set of status replies, which is how Redis sends flags. */
export function flagSet(flags: readonly string[]): ReplyTree {
  return setOf(flags.map((flag) => (reply) => reply.status(flag)));
}
