import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { addDelta, type Uint64 } from '../../protocol/uint64.ts';
import { IndexRange, MAX_INDEX } from '../../structures/sparse-array/index-range.ts';
import { ArrayType, type ArrayValue } from '../../values/array/array-value.ts';
import { checkIndexes, indexAt, rangeAt } from './indexes.ts';

const INDEX_OVERFLOW = new CommandError('ERR array index overflow');

/** Whether so many elements fit from an index on. */
export function hasRoom(first: Uint64, count: number): boolean {
  return typeof first === 'number' || first + BigInt(count - 1) <= MAX_INDEX;
}

/** Stores the arguments from `place` on at consecutive indexes, and returns how many of those were empty. */
export function setRun(array: ArrayValue, first: Uint64, args: Args, place: number): number {
  let added = 0;
  for (let i = place; i < args.count; i++) if (array.set(addDelta(first, i - place), args.at(i))) added++;
  return added;
}

export const arset = command({
  name: 'arset',
  summary: 'Set elements of an array at consecutive indexes.',
  syntax: 'key index value [value ...]',
  since: '8.8.0',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const first = indexAt(args, 2);
    if (!hasRoom(first, args.count - 3)) throw INDEX_OVERFLOW;
    const array = db.editOrCreate(args.at(1), ArrayType);
    reply.integer(setRun(array, first, args, 3));
    db.changed(array, 'arset', args.count - 3);
  },
});

export const armset = command({
  ...arset,
  name: 'armset',
  summary: 'Set elements of an array, each at an index of its own.',
  syntax: 'key index value [index value ...]',
  run({ args, db, reply }) {
    if (args.count % 2 !== 0) throw wrongArity('armset');
    checkIndexes(args, 2);
    const array = db.editOrCreate(args.at(1), ArrayType);
    const count = args.count / 2 - 1;
    let largestBytes = 0;
    for (let i = 3; i < args.count; i += 2) largestBytes = Math.max(largestBytes, args.lengthAt(i));
    array.expectScattered(count, args.byteLength, largestBytes);
    let added = 0;
    for (let i = 2; i < args.count; i += 2) if (array.set(indexAt(args, i), args.at(i + 1))) added++;
    db.changed(array, 'armset', count);
    reply.integer(added);
  },
});

/** Each range takes `step` arguments. */
function deleteRanges({ args, db, reply }: Call, event: string, step: number, rangeOf: typeof rangeAt): void {
  checkIndexes(args);
  const array = db.edit(args.at(1), ArrayType);
  let deleted = 0;
  for (let i = 2; array && i < args.count; i += step) deleted += array.delete(rangeOf(args, i));
  if (array && deleted > 0) db.changed(array, event, deleted);
  reply.integer(deleted);
}

function singleIndexAt(args: Args, place: number): IndexRange {
  const index = indexAt(args, place);
  return new IndexRange(index, index);
}

export const ardel = command({
  name: 'ardel',
  summary: 'Remove elements of an array. The others keep their indexes.',
  syntax: 'key index [index ...]',
  since: '8.8.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete'),
  run: (call) => deleteRanges(call, 'ardel', 1, singleIndexAt),
});

export const ardelrange = command({
  ...ardel,
  name: 'ardelrange',
  summary: 'Remove the elements of an array in ranges of indexes.',
  syntax: 'key start end [start end ...]',
  arity: -4,
  flags: ['write'],
  run(call) {
    if (call.args.count % 2 !== 0) throw wrongArity('ardelrange');
    deleteRanges(call, 'ardelrange', 2, rangeAt);
  },
});
