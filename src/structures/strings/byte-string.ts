import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';

// A growable string, Redis's SDS. Its capacity is whatever the allocation holds.
//
//     | length: 4 bytes | bytes | spare |

/** Offsets within a string, and a reply that holds it, must stay below 2 GiB. */
export const MAX_STRING_BYTES = 2 ** 31 - 2 ** 20;

const HEADER_BYTES = 4;
const DOUBLING_LIMIT_BYTES = 1024 * 1024;

export function create(arena: Arena, bytes: Slice): Pointer {
  const string = arena.allocate(HEADER_BYTES + bytes.length);
  fill(arena, string, bytes);
  return string;
}

/** Replaces the contents, in place where they need the same room. The string may move. */
export function assign(arena: Arena, string: Pointer, bytes: Slice): Pointer {
  const fitted = arena.resize(string, HEADER_BYTES + bytes.length, 0);
  arena.watcher?.beforeChange(fitted);
  fill(arena, fitted, bytes);
  return fitted;
}

export function length(arena: Arena, string: Pointer): number {
  return arena.getInt(string, 0);
}

export function read(arena: Arena, string: Pointer, into: Slice): Slice {
  const start = byteOffset(string) + HEADER_BYTES;
  return into.point(arena.block(string), start, start + length(arena, string));
}

/** Cuts the string short or pads it with zero bytes. The string may move. */
export function setLength(arena: Arena, string: Pointer, newLength: number): Pointer {
  const oldLength = length(arena, string);
  const grown = makeRoom(arena, string, newLength);
  arena.watcher?.beforeChange(grown, newLength);
  const start = byteOffset(grown) + HEADER_BYTES;
  if (newLength > oldLength) arena.block(grown).bytes.fill(0, start + oldLength, start + newLength);
  arena.setInt(grown, 0, newLength);
  return grown;
}

/** Amortized O(1) for each byte. The string may move. */
export function append(arena: Arena, string: Pointer, bytes: Slice): Pointer {
  const oldLength = length(arena, string);
  const grown = makeRoom(arena, string, oldLength + bytes.length);
  bytes.copyTo(arena.block(grown), byteOffset(grown) + HEADER_BYTES + oldLength);
  arena.setInt(grown, 0, oldLength + bytes.length);
  return grown;
}

function fill(arena: Arena, string: Pointer, bytes: Slice): void {
  arena.setInt(string, 0, bytes.length);
  bytes.copyTo(arena.block(string), byteOffset(string) + HEADER_BYTES);
}

function makeRoom(arena: Arena, string: Pointer, newLength: number): Pointer {
  if (HEADER_BYTES + newLength <= arena.sizeOf(string)) return string;
  // Spare room follows the old length: a string that is made in one step wastes nothing.
  const oldLength = length(arena, string);
  const spare = oldLength < DOUBLING_LIMIT_BYTES ? oldLength : Math.max(DOUBLING_LIMIT_BYTES, oldLength >> 3);
  return arena.resize(string, HEADER_BYTES + Math.max(newLength, oldLength + spare), HEADER_BYTES + oldLength);
}
