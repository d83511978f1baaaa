import type { Slice } from '../protocol/slice.ts';
import type { Arena } from './arena/arena.ts';
import { advance, byteOffset, type Pointer } from './arena/pointer.ts';
import { packedSize, readPacked, writePacked } from './packed-string.ts';

// A skiplist's node is one allocation, and its pointer points into the middle of it:
//
//     | ... | level 2 | level 1 | level 0 | score: 8 | height: 1 | packed member |
//                                         ^
//     level 0         | next: 4 | previous: 4 |
//     higher levels   | score of next: 8 | next: 4 | span: 4 |
//
// So the levels, the score and the member are all at fixed offsets, whatever the node's height, and
// a hash table can index the nodes by member. A span counts the ranks that its link passes. With the
// next score at hand, a search reads only the nodes that it moves to: each one read is a cache miss.

const HEIGHT_OFFSET = 8;
export const MEMBER_OFFSET = 9;

/** What lies before the pointer of a node this high. */
export function levelBytes(nodeHeight: number): number {
  return nodeHeight * 16 - 8;
}

export function create(arena: Arena, nodeHeight: number, nodeScore: number, bytes: Slice): Pointer {
  const offset = levelBytes(nodeHeight);
  const node = advance(arena.allocate(offset + MEMBER_OFFSET + packedSize(bytes.length)), offset);
  setScore(arena, node, nodeScore);
  arena.block(node).bytes[byteOffset(node) + HEIGHT_OFFSET] = nodeHeight;
  writePacked(arena.block(node), byteOffset(node) + MEMBER_OFFSET, bytes);
  return node;
}

export function allocationOf(arena: Arena, node: Pointer): Pointer {
  return advance(node, -levelBytes(height(arena, node)));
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

export function next(arena: Arena, node: Pointer, level: number): Pointer {
  return arena.getPointer(node, level === 0 ? -2 : -4 * level);
}

export function setNext(arena: Arena, node: Pointer, target: Pointer): void {
  arena.setPointer(node, -2, target);
}

export function previous(arena: Arena, node: Pointer): Pointer {
  return arena.getPointer(node, -1);
}

export function setPrevious(arena: Arena, node: Pointer, target: Pointer): void {
  arena.setPointer(node, -1, target);
}

// These are for the levels above 0.

export function nextScore(arena: Arena, node: Pointer, level: number): number {
  return arena.getDouble(node, -2 - 4 * level);
}

export function span(arena: Arena, node: Pointer, level: number): number {
  return arena.getInt(node, 1 - 4 * level);
}

export function setSpan(arena: Arena, node: Pointer, level: number, ranks: number): void {
  arena.setInt(node, 1 - 4 * level, ranks);
}

export function setLink(arena: Arena, node: Pointer, level: number, target: Pointer, targetScore: number): void {
  arena.setDouble(node, -2 - 4 * level, targetScore);
  arena.setPointer(node, -4 * level, target);
}

/** Gives a node the link that another has. */
export function copyLink(arena: Arena, from: Pointer, to: Pointer, level: number): void {
  setLink(arena, to, level, next(arena, from, level), nextScore(arena, from, level));
}
