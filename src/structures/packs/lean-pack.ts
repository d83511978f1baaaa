import type { Block } from '../../protocol/block.ts';
import type { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import * as listpack from './listpack.ts';
import { END, type Position } from './listpack.ts';
import * as elements from './listpack-element.ts';
import { bodySizeAt, bodySizeOf, compact, type Element, writeBodyAt } from './listpack-element.ts';
import { byteLength, resizeRange } from './sized-bytes.ts';

// A listpack for a small set, hash or sorted set, which is searched from its start. Its elements lack
// the size at their end, which is a tenth of a short one:
//
//     | total bytes: 4 | count: 4 | tag and data of each element |
//
// Every change may move the pack and returns where it is. An element that is being written must not
// be borrowed from the same pack.

export { byteLength, duplicate, fit } from './sized-bytes.ts';
export { END, type Position };

const TOTAL_BYTES = 0;
const COUNT = 1;
export const HEADER_BYTES = 8;

export function create(arena: Arena, bodyBytes = 0, elementCount = 0): Pointer {
  const pack = arena.allocate(HEADER_BYTES + bodyBytes);
  arena.setInt(pack, TOTAL_BYTES, HEADER_BYTES + bodyBytes);
  arena.setInt(pack, COUNT, elementCount);
  return pack;
}

/** A pack with the elements of a well-formed listpack. */
export function fromListpack(arena: Arena, { block, start, end }: Slice): Pointer {
  const first = start + listpack.HEADER_BYTES;
  let bodyBytes = 0;
  let elementCount = 0;
  for (let at = first; at < end - 1; at += elements.sizeAt(block, at), elementCount++)
    bodyBytes += bodySizeAt(block, at);
  const pack = create(arena, bodyBytes, elementCount);
  const target = arena.block(pack);
  for (let at = first, to = byteOffset(pack) + HEADER_BYTES; at < end - 1; at += elements.sizeAt(block, at)) {
    const size = bodySizeAt(block, at);
    block.copy(at, at + size, target, to);
    to += size;
  }
  return pack;
}

/** Fills a buffer with the listpack that Redis would have, and returns that. */
export function toListpack(arena: Arena, pack: Pointer, buffer: ByteBuffer): Slice {
  const block = arena.block(pack);
  const end = byteOffset(pack) + byteLength(arena, pack);
  buffer.length = 0;
  // No element's size takes more than one byte and a sixty-fourth of it.
  buffer.reserve(byteLength(arena, pack) + count(arena, pack) + (byteLength(arena, pack) >> 6));
  let to = listpack.HEADER_BYTES;
  for (let at = byteOffset(pack) + HEADER_BYTES; at < end; ) {
    const size = bodySizeAt(block, at);
    block.copy(at, at + size, buffer.block, to);
    to = elements.writeTrailer(buffer.block, to + size, size);
    at += size;
  }
  buffer.length = listpack.writeFrame(buffer.block, 0, to, count(arena, pack));
  return buffer.contents();
}

export function count(arena: Arena, pack: Pointer): number {
  return arena.getInt(pack, COUNT);
}

/** The element with this index, counted from 0, or END just after the last. */
export function seek(arena: Arena, pack: Pointer, index: number): Position {
  return skip(arena, pack, HEADER_BYTES as Position, index);
}

/** The element `amount` places further on, or END just after the last. */
export function skip(arena: Arena, pack: Pointer, position: Position, amount: number): Position {
  const after = pass(arena.block(pack), byteOffset(pack) + position, amount) - byteOffset(pack);
  return after < byteLength(arena, pack) ? (after as Position) : END;
}

export function read(arena: Arena, pack: Pointer, position: Position, into: Slice): Slice {
  return elements.readAt(arena.block(pack), byteOffset(pack) + position, into);
}

/** For an element that is known to be an integer. */
export function readInteger(arena: Arena, pack: Pointer, position: Position): Int64 {
  return elements.integerAt(arena.block(pack), byteOffset(pack) + position);
}

/** Finds an element among every `stride`-th one from the first: 2 searches the fields of field-value pairs. */
export function find(arena: Arena, pack: Pointer, element: Element, stride: number): Position {
  const base = byteOffset(pack);
  const end = base + byteLength(arena, pack);
  const at = elements.search(arena.block(pack), base + HEADER_BYTES, end, compact(element), stride);
  return at < end ? ((at - base) as Position) : END;
}

/** Inserts one, two or three elements before the one at `position`, with one move of those behind them. */
export function insert(arena: Arena, pack: Pointer, position: Position, a: Element, b?: Element, c?: number): Pointer {
  const place = position === END ? byteLength(arena, pack) : position;
  const first = compact(a);
  const second = b === undefined ? undefined : compact(b);
  const bytes =
    bodySizeOf(first) + (second === undefined ? 0 : bodySizeOf(second)) + (c === undefined ? 0 : bodySizeOf(c));
  const changed = splice(arena, pack, place, 0, bytes, second === undefined ? 1 : c === undefined ? 2 : 3);
  const block = arena.block(changed);
  let at = writeBodyAt(block, byteOffset(changed) + place, first);
  if (second !== undefined) at = writeBodyAt(block, at, second);
  if (c !== undefined) writeBodyAt(block, at, c);
  return changed;
}

/** Replaces the element after the one at `position`, as a field's value or a member's score is. */
export function replaceNext(arena: Arena, pack: Pointer, position: Position, element: Element): Pointer {
  const block = arena.block(pack);
  const place = position + bodySizeAt(block, byteOffset(pack) + position);
  const compacted = compact(element);
  const oldBytes = bodySizeAt(block, byteOffset(pack) + place);
  const newBytes = bodySizeOf(compacted);
  const changed = newBytes === oldBytes ? pack : splice(arena, pack, place, oldBytes, newBytes, 0);
  writeBodyAt(arena.block(changed), byteOffset(changed) + place, compacted);
  return changed;
}

/** Removes `amount` elements, which must exist, from `position` on. */
export function remove(arena: Arena, pack: Pointer, position: Position, amount: number): Pointer {
  const start = byteOffset(pack) + position;
  return splice(arena, pack, position, pass(arena.block(pack), start, amount) - start, 0, -amount);
}

/** The offset `amount` elements on. */
export function pass(block: Block, from: number, amount: number): number {
  let at = from;
  for (let i = 0; i < amount; i++) at += bodySizeAt(block, at);
  return at;
}

function splice(arena: Arena, pack: Pointer, at: number, oldBytes: number, newBytes: number, added: number): Pointer {
  const changed = resizeRange(arena, pack, at, oldBytes, newBytes);
  arena.setInt(changed, COUNT, count(arena, changed) + added);
  return changed;
}
