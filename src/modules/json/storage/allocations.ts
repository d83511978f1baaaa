// A document is a tree of allocations. Each starts with its kind, so that copying, moving and freeing need no context.
//
//     root      | kind | tree | 1 | bytes in use / 8 | bound on the text's length |
//     header    | kind | tree | entry count | member index, for an object |
//     leaf      | kind: 1 byte | entries: 1 byte | size: 2 bytes | a run |
//     branch    | the same four bytes | entries under a child | child | entries under a child | child | ...
//     string    | kind | length | bytes |
//     index     see member-index.ts
//
// A big container is a header over a B-tree of its entries. The root is like that of an array with one element.
import type { Block } from '../../../protocol/block.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { findBig, LINK_BYTES } from './encoding.ts';

export const Kind = { root: 0, header: 1, leaf: 2, branch: 3, string: 4, index: 5 } as const;

// The words of a root or a header.
export const TREE = 1;
export const COUNT = 2;
export const INDEX = 3;
export const USED_EIGHTS = 3;
export const TEXT_BOUND = 4;
export const ROOT_BYTES = 24;
export const HEADER_BYTES = 16;

export const NODE_HEAD_BYTES = 4;
export const NODE_SIZE_OFFSET = 2;
export const CHILD_BYTES = 8;
/** Where the pointer is in a branch's entry. */
export const CHILD_LINK = 4;

export const STRING_LENGTH = 1;
export const STRING_HEAD_BYTES = 8;

export function kindOf(arena: Arena, allocation: Pointer): number {
  return arena.getInt(allocation, 0) & 0xff;
}

export function entryCount(arena: Arena, node: Pointer): number {
  return (arena.getInt(node, 0) >> 8) & 0xff;
}

/** With its head. */
export function nodeBytes(arena: Arena, node: Pointer): number {
  return arena.getInt(node, 0) >>> 16;
}

export function setNodeHead(arena: Arena, node: Pointer, kind: number, entries: number, bytes: number): void {
  arena.setInt(node, 0, kind | (entries << 8) | (bytes << 16));
}

export function bigString(arena: Arena, string: Pointer, into: Slice): Slice {
  const start = byteOffset(string) + STRING_HEAD_BYTES;
  return into.point(arena.block(string), start, start + arena.getInt(string, STRING_LENGTH));
}

/** Where in its page an allocation has pointers to others. One that is being freed may have NULL there. */
export function linksOf(arena: Arena, allocation: Pointer): number[] {
  const start = byteOffset(allocation);
  const kind = kindOf(arena, allocation);
  if (kind === Kind.root) return [start + 4 * TREE];
  if (kind === Kind.header) return [start + 4 * TREE, start + 4 * INDEX];
  if (kind === Kind.string || kind === Kind.index) return [];
  const end = start + nodeBytes(arena, allocation);
  if (kind === Kind.leaf) return linksIn(arena.block(allocation).bytes, start + NODE_HEAD_BYTES, end);
  const links: number[] = [];
  for (let at = start + NODE_HEAD_BYTES; at < end; at += CHILD_BYTES) links.push(at + CHILD_LINK);
  return links;
}

/** The same for a run. */
export function linksIn(bytes: Uint8Array, start: number, end: number): number[] {
  const links: number[] = [];
  for (let at = findBig(bytes, start, end); at < end; at = findBig(bytes, at + LINK_BYTES, end)) links.push(at + 1);
  return links;
}

/** The memory that a run takes, with all that it points to. */
export function runBytes(arena: Arena, { bytes, view }: Block, start: number, end: number): number {
  let total = end - start;
  for (const link of linksIn(bytes, start, end)) {
    forEachAllocation(arena, view.getInt32(link, true) as Pointer, (allocation) => {
      total += arena.sizeOf(allocation);
    });
  }
  return total;
}

/** Visits an allocation and all below it. */
export function forEachAllocation(arena: Arena, allocation: Pointer, visit: (allocation: Pointer) => void): void {
  if (allocation === NULL) return;
  const { view } = arena.block(allocation);
  for (const link of linksOf(arena, allocation)) forEachAllocation(arena, view.getInt32(link, true) as Pointer, visit);
  visit(allocation);
}
