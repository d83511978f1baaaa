import type { Block } from '../../protocol/block.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import * as elements from './listpack-element.ts';
import { compact, type Element } from './listpack-element.ts';
import { byteLength, resizeRange, setLength } from './sized-bytes.ts';

// A short sequence of strings and integers in one allocation, byte for byte as Redis keeps it:
//
//     | total bytes: 4 | count: 2 | elements | 0xff |
//
// Every change may move the listpack and returns where it is. An element that is being written
// must not be borrowed from the same listpack.

export { byteLength, duplicate, fit } from './sized-bytes.ts';

/** Where an element starts. Positions up to the place of a change survive it. */
export type Position = number & { readonly brand: 'Position' };

/** No element: past either end. Inserting here appends. */
export const END = 0 as Position;

export const HEADER_BYTES = 6;
export const COUNT_OFFSET = 4;
const TERMINATOR = 0xff;
/** Stands in the header of a listpack with this many elements or more. */
const UNKNOWN_COUNT = 0xffff;

export const EMPTY_BYTES = HEADER_BYTES + 1;

export function create(arena: Arena): Pointer {
  const listpack = arena.allocate(EMPTY_BYTES);
  writeFrame(arena.block(listpack), byteOffset(listpack), HEADER_BYTES, 0);
  return listpack;
}

/** Puts the header at `base`, and the terminator after elements that end `end` bytes on. Returns the total. */
export function writeFrame({ view }: Block, base: number, end: number, elementCount: number): number {
  view.setInt32(base, end + 1, true);
  view.setUint16(base + COUNT_OFFSET, Math.min(elementCount, UNKNOWN_COUNT), true);
  view.setUint8(base + end, TERMINATOR);
  return end + 1;
}

export function count(arena: Arena, listpack: Pointer): number {
  const stored = arena.block(listpack).view.getUint16(byteOffset(listpack) + COUNT_OFFSET, true);
  if (stored !== UNKNOWN_COUNT) return stored;
  let total = 0;
  for (let at = first(arena, listpack); at !== END; at = next(arena, listpack, at)) total++;
  return total;
}

export function first(arena: Arena, listpack: Pointer): Position {
  return byteLength(arena, listpack) === EMPTY_BYTES ? END : (HEADER_BYTES as Position);
}

export function last(arena: Arena, listpack: Pointer): Position {
  return previous(arena, listpack, (byteLength(arena, listpack) - 1) as Position);
}

export function next(arena: Arena, listpack: Pointer, position: Position): Position {
  const block = arena.block(listpack);
  const base = byteOffset(listpack);
  const after = position + elements.sizeAt(block, base + position);
  return block.bytes[base + after] === TERMINATOR ? END : (after as Position);
}

export function previous(arena: Arena, listpack: Pointer, position: Position): Position {
  if (position === HEADER_BYTES) return END;
  return (position - elements.sizeBefore(arena.block(listpack), byteOffset(listpack) + position)) as Position;
}

/** After a removal: the element that now stands at that position, or END. */
export function survivorAt(arena: Arena, listpack: Pointer, position: Position): Position {
  return position < byteLength(arena, listpack) - 1 ? position : END;
}

export function read(arena: Arena, listpack: Pointer, position: Position, into: Slice): Slice {
  return elements.readAt(arena.block(listpack), byteOffset(listpack) + position, into);
}

/** Inserts before the element at `position`, which then holds the new one. */
export function insert(arena: Arena, listpack: Pointer, position: Position, element: Element): Pointer {
  return put(arena, listpack, position === END ? byteLength(arena, listpack) - 1 : position, 0, compact(element), 1);
}

export function append(arena: Arena, listpack: Pointer, element: Element): Pointer {
  return appendCompacted(arena, listpack, compact(element));
}

export function appendCompacted(arena: Arena, listpack: Pointer, element: Element): Pointer {
  const end = byteLength(arena, listpack) - 1;
  const grown = moveEnd(arena, listpack, end + elements.encodedSize(element), 1);
  elements.writeAt(arena.block(grown), byteOffset(grown) + end, element);
  return grown;
}

/** Appends the first `amount` of these elements in one step, and leaves them compacted. */
export function appendAll(arena: Arena, listpack: Pointer, added: Element[], amount: number): Pointer {
  let bytes = 0;
  for (let i = 0; i < amount; i++) {
    added[i] = compact(added[i]);
    bytes += elements.encodedSize(added[i]);
  }
  const end = byteLength(arena, listpack) - 1;
  const grown = moveEnd(arena, listpack, end + bytes, amount);
  const block = arena.block(grown);
  for (let i = 0, at = byteOffset(grown) + end; i < amount; i++) at = elements.writeAt(block, at, added[i]);
  return grown;
}

export function replace(arena: Arena, listpack: Pointer, position: Position, element: Element): Pointer {
  const block = arena.block(listpack);
  const at = byteOffset(listpack) + position;
  const oldBytes = elements.sizeAt(block, at);
  const compacted = compact(element);
  if (elements.encodedSize(compacted) !== oldBytes) return put(arena, listpack, position, oldBytes, compacted, 0);
  arena.watcher?.beforeChange(listpack);
  elements.writeAt(block, at, compacted);
  return listpack;
}

/** Removes `amount` elements from `position` on, or as many as there are. */
export function remove(arena: Arena, listpack: Pointer, position: Position, amount: number): Pointer {
  const block = arena.block(listpack);
  const start = byteOffset(listpack) + position;
  let end = start;
  let removed = 0;
  for (; removed < amount && block.bytes[end] !== TERMINATOR; removed++) end += elements.sizeAt(block, end);
  return splice(arena, listpack, position, end - start, 0, -removed);
}

/** Removes the last `amount` elements, which must exist. */
export function removeLast(arena: Arena, listpack: Pointer, amount: number): Pointer {
  const block = arena.block(listpack);
  const base = byteOffset(listpack);
  let end = byteLength(arena, listpack) - 1;
  for (let i = 0; i < amount; i++) end -= elements.sizeBefore(block, base + end);
  return moveEnd(arena, listpack, end, -amount);
}

/** Appends all elements of another listpack. */
export function concat(arena: Arena, listpack: Pointer, other: Pointer): Pointer {
  const at = byteLength(arena, listpack) - 1;
  const bytes = byteLength(arena, other) - EMPTY_BYTES;
  const joined = moveEnd(arena, listpack, at + bytes, count(arena, other));
  const start = byteOffset(other) + HEADER_BYTES;
  arena.block(other).copy(start, start + bytes, arena.block(joined), byteOffset(joined) + at);
  return joined;
}

function put(arena: Arena, listpack: Pointer, at: number, oldBytes: number, element: Element, added: number): Pointer {
  const changed = splice(arena, listpack, at, oldBytes, elements.encodedSize(element), added);
  elements.writeAt(arena.block(changed), byteOffset(changed) + at, element);
  return changed;
}

/** Turns `oldBytes` at `at` into a gap of `newBytes`, and corrects the header. */
export function splice(
  arena: Arena,
  listpack: Pointer,
  at: number,
  oldBytes: number,
  newBytes: number,
  added: number,
): Pointer {
  arena.watcher?.beforeChange(listpack);
  const changed = resizeRange(arena, listpack, at, oldBytes, newBytes);
  recount(arena.block(changed), byteOffset(changed), added);
  return changed;
}

/** Adds to the count in the header of the listpack at `base`. */
export function recount({ view }: Block, base: number, added: number): void {
  const stored = view.getUint16(base + COUNT_OFFSET, true);
  if (stored !== UNKNOWN_COUNT) view.setUint16(base + COUNT_OFFSET, Math.min(stored + added, UNKNOWN_COUNT), true);
}

/** Makes the elements end at `end`, and corrects the header. */
function moveEnd(arena: Arena, listpack: Pointer, end: number, added: number): Pointer {
  arena.watcher?.beforeChange(listpack);
  const changed = setLength(arena, listpack, end + 1);
  const block = arena.block(changed);
  block.bytes[byteOffset(changed) + end] = TERMINATOR;
  recount(block, byteOffset(changed), added);
  return changed;
}
