import type { Slice } from '../protocol/slice.ts';
import type { Arena } from './arena/arena.ts';
import { advance, byteOffset, type Pointer, wordOffset } from './arena/pointer.ts';
import { packedSize, readPacked, writePacked } from './packed-string.ts';

// A skiplist's node is one allocation, and its pointer points into the middle of it:
//
//     | ... | level 1: next, span | level 0: next, previous | score: 8 | height: 1 | packed member |
//                                                           ^
//
// So the levels, the score and the member are all at fixed offsets, whatever the node's height, and
// a hash table can index the nodes by member. A span counts the ranks that its link passes. At level 0
// that is always one, which frees its word for the link back.

export const LEVEL_BYTES = 8;
const HEIGHT_OFFSET = 8;
export const MEMBER_OFFSET = 9;

export function create(arena: Arena, nodeHeight: number, nodeScore: number, bytes: Slice): Pointer {
  const levelBytes = nodeHeight * LEVEL_BYTES;
  const node = advance(arena.allocate(levelBytes + MEMBER_OFFSET + packedSize(bytes.length)), levelBytes);
  setScore(arena, node, nodeScore);
  arena.block(node).bytes[byteOffset(node) + HEIGHT_OFFSET] = nodeHeight;
  writePacked(arena.block(node), byteOffset(node) + MEMBER_OFFSET, bytes);
  return node;
}

export function allocationOf(arena: Arena, node: Pointer): Pointer {
  return advance(node, -height(arena, node) * LEVEL_BYTES);
}

export function height(arena: Arena, node: Pointer): number {
  return arena.block(node).bytes[byteOffset(node) + HEIGHT_OFFSET];
}

export function member(arena: Arena, node: Pointer, into: Slice): Slice {
  return readPacked(arena.block(node), byteOffset(node) + MEMBER_OFFSET, into);
}

export function score(arena: Arena, node: Pointer): number {
  return arena.getDouble(node, 0);
}

export function setScore(arena: Arena, node: Pointer, value: number): void {
  arena.setDouble(node, 0, value);
}

/** Where a level's link is among its page's words. The span follows it. */
export function linkOffset(node: Pointer, level: number): number {
  return wordOffset(node) - 2 - 2 * level;
}

export function next(arena: Arena, node: Pointer, level: number): Pointer {
  return arena.getPointer(node, -2 - 2 * level);
}

export function setNext(arena: Arena, node: Pointer, level: number, target: Pointer): void {
  arena.setPointer(node, -2 - 2 * level, target);
}

export function span(arena: Arena, node: Pointer, level: number): number {
  return level === 0 ? 1 : arena.getInt(node, -1 - 2 * level);
}

export function setSpan(arena: Arena, node: Pointer, level: number, ranks: number): void {
  if (level > 0) arena.setInt(node, -1 - 2 * level, ranks);
}

export function previous(arena: Arena, node: Pointer): Pointer {
  return arena.getPointer(node, -1);
}

export function setPrevious(arena: Arena, node: Pointer, target: Pointer): void {
  arena.setPointer(node, -1, target);
}
