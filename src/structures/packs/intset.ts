import { highWord, type Int64, joinWords, lowWord } from '../../protocol/integer.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';

// A sorted array of integers, byte for byte as Redis keeps it:
//
//     | width in bytes: 4 | count: 4 | integers of 2, 4 or 8 bytes each, little-endian |
//
// All have the width of the widest that it ever held. Every change may move the intset and returns where it is.

const WIDTH = 0;
const COUNT = 1;
const HEADER_BYTES = 8;

export function create(arena: Arena): Pointer {
  const intset = arena.allocate(HEADER_BYTES);
  arena.setInt(intset, WIDTH, 2);
  arena.setInt(intset, COUNT, 0);
  return intset;
}

export function count(arena: Arena, intset: Pointer): number {
  return arena.getInt(intset, COUNT);
}

export function byteLength(arena: Arena, intset: Pointer): number {
  return HEADER_BYTES + count(arena, intset) * arena.getInt(intset, WIDTH);
}

export function get(arena: Arena, intset: Pointer, index: number): Int64 {
  return read(arena.block(intset).view, byteOffset(intset) + HEADER_BYTES, index, arena.getInt(intset, WIDTH));
}

/** The index of an integer or, if it is absent, the complement (`~`) of the index that it would get. */
export function search(arena: Arena, intset: Pointer, value: Int64): number {
  const { view } = arena.block(intset);
  const start = byteOffset(intset) + HEADER_BYTES;
  const width = arena.getInt(intset, WIDTH);
  let low = 0;
  let high = count(arena, intset);
  while (low < high) {
    const middle = (low + high) >>> 1;
    const found = read(view, start, middle, width);
    if (found === value) return middle;
    if (found < value) low = middle + 1;
    else high = middle;
  }
  return ~low;
}

/** Inserts an integer at the index that `search` named. */
export function insert(arena: Arena, intset: Pointer, index: number, value: Int64): Pointer {
  const oldCount = count(arena, intset);
  const oldWidth = arena.getInt(intset, WIDTH);
  const width = Math.max(oldWidth, widthOf(value));
  const grown = arena.resize(intset, HEADER_BYTES + (oldCount + 1) * width, byteLength(arena, intset));
  const block = arena.block(grown);
  const start = byteOffset(grown) + HEADER_BYTES;
  // From the end, so that no integer is overwritten before it is read.
  if (width > oldWidth)
    for (let i = oldCount - 1; i >= 0; i--) write(block.view, start, i, width, read(block.view, start, i, oldWidth));
  block.copy(start + index * width, start + oldCount * width, block, start + (index + 1) * width);
  write(block.view, start, index, width, value);
  arena.setInt(grown, WIDTH, width);
  arena.setInt(grown, COUNT, oldCount + 1);
  return grown;
}

export function remove(arena: Arena, intset: Pointer, index: number): Pointer {
  const block = arena.block(intset);
  const width = arena.getInt(intset, WIDTH);
  const at = byteOffset(intset) + HEADER_BYTES + index * width;
  const oldBytes = byteLength(arena, intset);
  block.copy(at + width, byteOffset(intset) + oldBytes, block, at);
  arena.setInt(intset, COUNT, count(arena, intset) - 1);
  return arena.resize(intset, oldBytes - width, oldBytes - width);
}

function widthOf(value: Int64): number {
  if (typeof value === 'bigint' || (value | 0) !== value) return 8;
  return (value << 16) >> 16 === value ? 2 : 4;
}

function read(view: DataView, start: number, index: number, width: number): Int64 {
  const at = start + index * width;
  if (width === 2) return view.getInt16(at, true);
  return width === 4 ? view.getInt32(at, true) : joinWords(view.getInt32(at + 4, true), view.getInt32(at, true));
}

function write(view: DataView, start: number, index: number, width: number, value: Int64): void {
  const at = start + index * width;
  if (width === 2) view.setInt16(at, lowWord(value), true);
  else view.setInt32(at, lowWord(value), true);
  if (width === 8) view.setInt32(at + 4, highWord(value), true);
}
