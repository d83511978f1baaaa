import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import { packedSize, readPacked, writePacked } from '../strings/packed-string.ts';

// One member of a large sorted set, which both its hash table and its rank tree point at:
//
//     | score: 8 | member, packed |

export const KEY_OFFSET_BYTES = 8;

export function create(arena: Arena, bytes: Slice, value: number): Pointer {
  const entry = arena.allocate(KEY_OFFSET_BYTES + packedSize(bytes.length));
  setScore(arena, entry, value);
  writePacked(arena.block(entry), byteOffset(entry) + KEY_OFFSET_BYTES, bytes);
  return entry;
}

export function member(arena: Arena, entry: Pointer, into: Slice): Slice {
  return readPacked(arena.block(entry), byteOffset(entry) + KEY_OFFSET_BYTES, into);
}

export function score(arena: Arena, entry: Pointer): number {
  return arena.getDouble(entry, 0);
}

export function setScore(arena: Arena, entry: Pointer, value: number): void {
  arena.setDouble(entry, 0, value);
}
