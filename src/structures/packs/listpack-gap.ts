import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import { HEADER_BYTES, recount, splice } from './listpack.ts';
import { type Element, sizeAt, writeAt } from './listpack-element.ts';

// A listpack may have a gap before its first element, so that its front changes without moving the rest:
//
//     | total bytes: 4 | count: 2 | gap | elements | 0xff |
//
// The total includes the gap, whose size its owner keeps. Until the gap is closed the listpack is not in
// Redis's format, and may only be read from an element on, or changed at its ends.

/** Opens, widens or closes the gap, and returns where the listpack is. */
export function resize(arena: Arena, listpack: Pointer, gapBytes: number, newBytes: number): Pointer {
  return splice(arena, listpack, HEADER_BYTES, gapBytes, newBytes, 0);
}

/** Writes a compacted element into the end of the gap, of which `gapBytes` are left afterwards. */
export function prepend(arena: Arena, listpack: Pointer, gapBytes: number, element: Element): void {
  arena.watcher?.beforeChange(listpack);
  const block = arena.block(listpack);
  writeAt(block, byteOffset(listpack) + HEADER_BYTES + gapBytes, element);
  recount(block, byteOffset(listpack), 1);
}

/** Gives the first `count` elements to the gap, and returns its new size. */
export function drop(arena: Arena, listpack: Pointer, gapBytes: number, count: number): number {
  arena.watcher?.beforeChange(listpack);
  const block = arena.block(listpack);
  const start = byteOffset(listpack) + HEADER_BYTES;
  let at = start + gapBytes;
  for (let i = 0; i < count; i++) at += sizeAt(block, at);
  recount(block, byteOffset(listpack), -count);
  return at - start;
}
