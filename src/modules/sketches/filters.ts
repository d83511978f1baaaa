import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { OutOfMemoryError } from '../../structures/arena/arena.ts';
import { hasType, type ReadOnly } from '../../values/read-only.ts';
import type { ValueType } from '../../values/value-type.ts';
import type { Sketch } from './sketch.ts';

// What the commands of Bloom and cuckoo filters have in common.

export const NOT_FOUND = new CommandError('ERR not found');
export const ITEM_EXISTS = new CommandError('ERR item exists');
export const UNKNOWN_ARGUMENT = new CommandError('Unknown argument received');
export const BAD_CAPACITY = new CommandError('Bad capacity');

export function existingFilter<F extends Sketch>({ args, db }: Call, type: ValueType<F>): ReadOnly<F> {
  const filter = db.read(args.at(1), type);
  if (!filter) throw NOT_FOUND;
  return filter;
}

/** To the commands that look for items, a key of another type is a filter without any. */
export function filterOrNothing<F extends Sketch>({ args, db }: Call, type: ValueType<F>): ReadOnly<F> | undefined {
  const value = db.read(args.at(1));
  return hasType(value, type) ? value : undefined;
}

/** EXISTS and MEXISTS. */
export function membershipCommands(
  prefix: string,
  noun: string,
  open: (call: Call) => { has(item: Slice): boolean } | undefined,
): [exists: CommandSpec, mexists: CommandSpec] {
  const exists = command({
    name: `${prefix}.exists`,
    summary: `Tell whether an item may be in a ${noun}.`,
    syntax: 'key item',
    since: '8.0.0',
    arity: 3,
    flags: ['readonly', 'fast'],
    keys: firstKey('RO', 'access'),
    run: (call) => call.reply.boolean(open(call)?.has(call.args.at(2)) ?? false),
  });
  const mexists = command({
    ...exists,
    name: `${prefix}.mexists`,
    summary: `Tell for each item whether it may be in a ${noun}.`,
    syntax: 'key item [item ...]',
    arity: -3,
    run(call) {
      const { args, reply } = call;
      const filter = open(call);
      reply.array(args.count - 2);
      for (let i = 2; i < args.count; i++) reply.boolean(filter?.has(args.at(i)) ?? false);
    },
  });
  return [exists, mexists];
}

/**
 * Has `add` add the items from `first` on and reply for each. The first that it throws for ends the reply with
 * its error, and the earlier ones stay.
 */
export function addEach(call: Call, filter: Sketch, first: number, event: string, add: (item: Slice) => void): void {
  const { args, db, effects, reply } = call;
  const replyStart = reply.position;
  const oldLength = filter.length;
  let next = first;
  try {
    for (; next < args.count; next++) add(args.at(next));
  } catch (error) {
    if (error instanceof CommandError) reply.error(error.message);
    else if (error instanceof OutOfMemoryError) reply.error('ERR not enough memory to expand the filter');
    else throw error;
  }
  reply.array(Math.min(next + 1, args.count) - first, replyStart);
  if (filter.length === oldLength) return;
  db.changed(filter, event, filter.length - oldLength);
  if (next === args.count) return effects.verbatim(args);
  // A replica might find the memory that was missing here.
  effects.instead(args.at(0));
  for (let i = 1; i < next; i++) effects.add(args.at(i));
}
