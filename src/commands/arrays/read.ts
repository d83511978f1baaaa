import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, NO_SUCH_KEY, SYNTAX_ERROR, wrongArity } from '../../protocol/command-error.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Uint64 } from '../../protocol/uint64.ts';
import { IndexRange, MAX_INDEX } from '../../structures/sparse-array/index-range.ts';
import { FANOUT } from '../../structures/sparse-array/layout.ts';
import { ArrayType, type ArrayValue } from '../../values/array/array-value.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { checkIndexes, distance, indexAt, limitAt, rangeAt, replyIndex } from './indexes.ts';

const MAX_RANGE_LENGTH = 1_000_000;
const RANGE_TOO_LONG = new CommandError(`ERR range exceeds maximum of ${MAX_RANGE_LENGTH} items`);

export const READS = { since: '8.8.0', flags: ['readonly'], keys: firstKey('RO', 'access') } as const;
export const READS_FAST = { ...READS, flags: ['readonly', 'fast'] } as const;

/** Replies for each index from one through another, with a null where it is empty. */
export function replyEveryIndex(reply: Reply, array: ReadOnly<ArrayValue> | undefined, from: Uint64, to: Uint64): void {
  let written = 0;
  array?.visit(new IndexRange(from, to), (element, index) => {
    for (const offset = distance(from, index); written < offset; written++) reply.null();
    reply.bulk(element);
    written++;
    return !reply.overflowed;
  });
  for (const length = distance(from, to) + 1; written < length; written++) reply.null();
}

export function replyIndexed(reply: Reply, index: Uint64, element: Slice): void {
  reply.array(2);
  replyIndex(reply, index);
  reply.bulk(element);
}

export const arget = command({
  ...READS_FAST,
  name: 'arget',
  summary: 'Get the element of an array at an index.',
  syntax: 'key index',
  arity: 3,
  run({ args, db, reply }) {
    const index = indexAt(args, 2);
    reply.bulkOrNull(db.read(args.at(1), ArrayType)?.get(index));
  },
});

export const armget = command({
  ...READS_FAST,
  name: 'armget',
  summary: 'Get the elements of an array at several indexes.',
  syntax: 'key index [index ...]',
  arity: -3,
  run({ args, db, reply }) {
    checkIndexes(args);
    const array = db.read(args.at(1), ArrayType);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count && !reply.overflowed; i++) reply.bulkOrNull(array?.get(indexAt(args, i)));
  },
});

export const argetrange = command({
  ...READS,
  name: 'argetrange',
  summary: 'Get what an array has at each index of a range, with a null for an empty one.',
  syntax: 'key start end',
  arity: 4,
  run({ args, db, reply }) {
    const from = indexAt(args, 2);
    const to = indexAt(args, 3);
    const array = db.read(args.at(1), ArrayType);
    if (distance(from, to) >= MAX_RANGE_LENGTH) throw RANGE_TOO_LONG;
    reply.array(distance(from, to) + 1);
    replyEveryIndex(reply, array, from, to);
  },
});

export const arscan = command({
  ...READS,
  name: 'arscan',
  summary: 'Get the elements of an array in a range, with their indexes.',
  syntax: 'key start end [LIMIT limit]',
  arity: -4,
  run({ args, db, reply }) {
    const range = rangeAt(args, 2);
    if (args.count !== 4 && args.count !== 6) throw wrongArity('arscan');
    if (args.count === 6 && !args.is(4, 'limit')) throw SYNTAX_ERROR;
    const limit = args.count === 6 ? limitAt(args, 5) : Infinity;
    const { position } = reply;
    let count = 0;
    db.read(args.at(1), ArrayType)?.visit(range, (element, index) => {
      replyIndexed(reply, index, element);
      return ++count < limit && !reply.overflowed;
    });
    reply.array(count, position);
  },
});

export const arlen = command({
  ...READS_FAST,
  name: 'arlen',
  summary: 'Get the length of an array: its highest index plus one.',
  syntax: 'key',
  arity: 2,
  run: ({ args, db, reply }) => replyIndex(reply, db.read(args.at(1), ArrayType)?.span ?? 0),
});

export const arcount = command({
  ...arlen,
  name: 'arcount',
  summary: 'Count the elements of an array.',
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), ArrayType)?.length ?? 0),
});

/** Redis's fields, for this layout: a slice is a leaf, and is dense if it is full. The directory is the branches. */
export const arinfo = command({
  ...READS,
  name: 'arinfo',
  summary: 'Describe an array and its layout in memory.',
  syntax: 'key [FULL]',
  arity: -2,
  run({ args, db, reply }) {
    const isFull = args.is(2, 'full');
    if (args.count > (isFull ? 3 : 2)) throw SYNTAX_ERROR;
    const array = db.read(args.at(1), ArrayType);
    if (!array) throw NO_SUCH_KEY;
    const { leaves, branches } = array.nodeCounts;
    const dense = isFull ? array.fullLeaves() : 0;
    const counts = Object.entries({
      count: array.length,
      len: array.span,
      'next-insert-index': array.cursor > MAX_INDEX ? 0 : array.cursor,
      slices: leaves,
      'directory-size': branches,
      'super-dir-entries': 0,
      'slice-size': FANOUT,
      ...(isFull && { 'dense-slices': dense, 'sparse-slices': leaves - dense }),
    });
    const averages = Object.entries({
      ...(isFull && {
        'avg-dense-size': dense === 0 ? 0 : FANOUT,
        'avg-dense-fill': dense === 0 ? 0 : 1,
        'avg-sparse-size': dense === leaves ? 0 : (array.length - dense * FANOUT) / (leaves - dense),
      }),
    });
    reply.map(counts.length + averages.length);
    for (const [name, count] of counts) {
      reply.text(name);
      replyIndex(reply, count);
    }
    for (const [name, average] of averages) {
      reply.text(name);
      reply.double(average);
    }
  },
});
