import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Database } from '../../keyspace/database.ts';
import { CommandError, SYNTAX_ERROR, wrongArity } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { addDelta, UINT64_MAX, type Uint64 } from '../../protocol/uint64.ts';
import { MAX_INDEX } from '../../structures/sparse-array/index-range.ts';
import { ArrayType, type ArrayValue } from '../../values/array/array-value.ts';
import { indexAt, remainder, replyIndex } from './indexes.ts';
import { READS, READS_FAST, replyEveryIndex } from './read.ts';
import { hasRoom, setRun } from './write.ts';

// The commands that follow an array's cursor. While that is at 0, the element at the highest index counts as newest.

const CURSOR_OVERFLOW = new CommandError('ERR insert index overflow');
const INVALID_SIZE = new CommandError('ERR invalid size');
const SIZE_NOT_POSITIVE = new CommandError('ERR size must be positive');
const INVALID_COUNT = new CommandError('ERR invalid COUNT');

export const arinsert = command({
  name: 'arinsert',
  summary: "Set elements at an array's cursor, and move it past them.",
  syntax: 'key value [value ...]',
  since: '8.8.0',
  arity: -3,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, db, reply }) {
    const array = db.editOrCreate(args.at(1), ArrayType);
    const { cursor } = array;
    const count = args.count - 2;
    if (!hasRoom(cursor, count)) throw CURSOR_OVERFLOW;
    setRun(array, cursor, args, 2);
    array.cursor = addDelta(cursor, count);
    db.changed(array, 'arinsert', count);
    replyIndex(reply, addDelta(cursor, count - 1));
  },
});

export const arnext = command({
  ...READS_FAST,
  name: 'arnext',
  summary: "Get an array's cursor: the index that ARINSERT would set next.",
  syntax: 'key',
  arity: 2,
  run({ args, db, reply }) {
    const cursor = db.read(args.at(1), ArrayType)?.cursor ?? 0;
    if (cursor > MAX_INDEX) reply.null();
    else replyIndex(reply, cursor);
  },
});

export const arseek = command({
  ...arinsert,
  name: 'arseek',
  summary: "Move an array's cursor.",
  syntax: 'key index',
  arity: 3,
  flags: ['write', 'fast'],
  run({ args, db, reply }) {
    const cursor = indexAt(args, 2, UINT64_MAX);
    const array = db.edit(args.at(1), ArrayType);
    if (!array) return reply.integer(0);
    array.cursor = cursor;
    db.changed(array, 'arseek');
    reply.integer(1);
  },
});

/** A ring is laid out anew when it shrinks, or when it grows after it has wrapped around. */
function fitsRing({ span, cursor }: ArrayValue, size: Uint64): boolean {
  return size === span || (size > span && (cursor === 0 || cursor >= span));
}

/** A draft with the newest elements that fit, back to the first empty index, oldest first. */
function resizedRing(db: Database, ring: ArrayValue, size: Uint64): ArrayValue {
  const { span, cursor } = ring;
  const before = (index: Uint64): Uint64 => addDelta(index === 0 ? span : index, -1);
  const newest = remainder(before(cursor), span);
  let count = 0;
  for (let index = newest; count < size && count < span && ring.get(index); index = before(index)) count++;
  const resized = db.draft(ArrayType);
  for (let index = newest, left = count; left > 0; index = before(index)) resized.set(--left, ring.get(index) as Slice);
  resized.cursor = count;
  return resized;
}

export const arring = command({
  ...arinsert,
  name: 'arring',
  summary: "Set elements at an array's cursor, which wraps around at a size.",
  syntax: 'key size value [value ...]',
  arity: -4,
  flags: ['write', 'denyoom'],
  run({ args, db, reply }) {
    const size = args.int64(2, INVALID_SIZE);
    if (size <= 0) throw SIZE_NOT_POSITIVE;
    const array = db.editOrCreate(args.at(1), ArrayType);
    const ring = fitsRing(array, size) ? array : resizedRing(db, array, size);
    let index: Uint64 = 0;
    for (let i = 3; i < args.count; i++) {
      index = remainder(ring.cursor, size);
      ring.set(index, args.at(i));
      ring.cursor = addDelta(index, 1);
    }
    if (ring !== array) array.takeFrom(ring);
    db.changed(array, 'arring', args.count - 3);
    replyIndex(reply, index);
  },
});

export const arlastitems = command({
  ...READS,
  name: 'arlastitems',
  summary: "Get what lies just before an array's cursor, oldest first.",
  syntax: 'key count [REV]',
  arity: -3,
  run({ args, db, reply }) {
    const wanted = args.integer(2, INVALID_COUNT);
    if (wanted <= 0) return reply.array(0);
    if (args.count > 4) throw wrongArity('arlastitems');
    if (args.count === 4 && !args.is(3, 'rev')) throw SYNTAX_ERROR;
    const array = db.read(args.at(1), ArrayType);
    if (!array) return reply.array(0);
    const { span, cursor } = array;
    const count = Math.min(wanted, array.length);
    const beforeCursor = cursor < count ? Number(cursor) : count;
    const replyBefore = (end: Uint64, length: number): void => {
      if (length === 0) return;
      const [oldest, newest] = [addDelta(end, -length), addDelta(end, -1)];
      if (args.count === 4) replyEveryIndex(reply, array, newest, oldest);
      else replyEveryIndex(reply, array, oldest, newest);
    };
    reply.array(count);
    // What the indexes before the cursor lack comes from the end of the array.
    if (args.count === 4) replyBefore(cursor, beforeCursor);
    replyBefore(span, count - beforeCursor);
    if (args.count === 3) replyBefore(cursor, beforeCursor);
  },
});
