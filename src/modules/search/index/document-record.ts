import { writeLatin1 } from '../../../protocol/bytes.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, type Pointer } from '../../../structures/arena/pointer.ts';
import { packedEnd, packedSize, readPacked, writePacked } from '../../../structures/strings/packed-string.ts';

// What an index knows of one document, besides the lists that name it:
//
//     | number | field count, is stale, generation | score: 8 | greatest frequency |
//     | key, packed | for each field, where its bytes end: 4 | each field's bytes |
//
// A numeric or geographic field has its values as doubles, and a vector field the numbers of its vectors. A sortable
// text or tag has one byte, so that an empty one differs from none, and then its sort key.

export const NUMBER = 0;
export const STATE = 1;
export const SCORE = 2;
export const MAX_FREQUENCY = 4;
export const KEY_OFFSET = 20;
export const GENERATION_BIT = 1;
export const STALE_BIT = 2;
const FIELD_COUNT_SHIFT = 2;
const DOUBLE_BYTES = 8;

/** What a record holds for one field. */
export type Kept = readonly number[] | string;

/** Makes a record whose header has only its field count. */
export function create(arena: Arena, key: Slice, fields: readonly Kept[]): Pointer {
  let dataBytes = 0;
  for (const kept of fields) dataBytes += typeof kept === 'string' ? 1 + kept.length : kept.length * DOUBLE_BYTES;
  const record = arena.allocate(KEY_OFFSET + packedSize(key.length) + fields.length * 4 + dataBytes);
  arena.setInt(record, STATE, fields.length << FIELD_COUNT_SHIFT);
  const block = arena.block(record);
  const ends = writePacked(block, byteOffset(record) + KEY_OFFSET, key);
  let at = ends + fields.length * 4;
  for (let position = 0; position < fields.length; position++) {
    const kept = fields[position];
    if (typeof kept === 'string') at += 1 + (kept === '' ? 0 : writeLatin1(block.bytes, kept, at + 1));
    else for (let i = 0; i < kept.length; i++, at += DOUBLE_BYTES) block.view.setFloat64(at, kept[i], true);
    block.view.setInt32(ends + position * 4, at - ends, true);
  }
  return record;
}

export function keyOf(arena: Arena, record: Pointer, into: Slice): Slice {
  return readPacked(arena.block(record), byteOffset(record) + KEY_OFFSET, into);
}

export function fieldCount(arena: Arena, record: Pointer): number {
  return arena.getInt(record, STATE) >> FIELD_COUNT_SHIFT;
}

/** They are none for a field that was added to the index since. */
export function fieldBytes(arena: Arena, record: Pointer, position: number, into: Slice): Slice {
  const block = arena.block(record);
  const count = fieldCount(arena, record);
  if (position >= count) return into.point(block, 0, 0);
  const ends = packedEnd(block, byteOffset(record) + KEY_OFFSET);
  const start = position === 0 ? count * 4 : block.view.getInt32(ends + position * 4 - 4, true);
  return into.point(block, ends + start, ends + block.view.getInt32(ends + position * 4, true));
}

export function numberCount(bytes: Slice): number {
  return bytes.length / DOUBLE_BYTES;
}

export function numberAt({ block, start }: Slice, index: number): number {
  return block.view.getFloat64(start + index * DOUBLE_BYTES, true);
}
