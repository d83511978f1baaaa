import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordOffset } from '../arena/pointer.ts';
import { expand, isCompressed } from '../packs/compressed-listpack.ts';
import * as listpack from '../packs/listpack.ts';

// A quicklist is a doubly linked list of listpacks, none of them empty:
//
//     quicklist  | first node | last node | elements | nodes | bookmark | gap |    (32-bit words)
//     node       | previous | next | listpack | elements |
//
// A node repeats its listpack's count, so that a seek reads only nodes. The bookmark is the node that
// compaction relocates next, or NULL. The gap is that of the first node's listpack, in bytes.

/** An end of a list, or the direction towards it. It numbers the word that points that way. */
export type Side = 0 | 1;
export const HEAD: Side = 0;
export const TAIL: Side = 1;

const LENGTH = 2;
const NODE_COUNT = 3;
const BOOKMARK = 4;
const GAP = 5;
const LISTPACK = 2;
const COUNT = 3;
export const HEADER_BYTES = 24;
export const NODE_BYTES = 16;

export function opposite(side: Side): Side {
  return (side ^ 1) as Side;
}

export function create(arena: Arena): Pointer {
  return arena.allocateZeroed(HEADER_BYTES);
}

export function length(arena: Arena, quicklist: Pointer): number {
  return arena.getInt(quicklist, LENGTH) >>> 0;
}

export function nodeCount(arena: Arena, quicklist: Pointer): number {
  return arena.getInt(quicklist, NODE_COUNT);
}

/** The node at one end, or NULL. */
export function outermost(arena: Arena, quicklist: Pointer, side: Side): Pointer {
  return reach(arena, arena.getPointer(quicklist, side));
}

/** The node next to another, or NULL. */
export function neighbour(arena: Arena, node: Pointer, side: Side): Pointer {
  return reach(arena, arena.getPointer(node, side));
}

/** A node's listpack, which may be compressed. */
export function storedOf(arena: Arena, node: Pointer): Pointer {
  return arena.getPointer(node, LISTPACK);
}

/** A node's listpack, to be changed. One that is compressed is expanded, which may be refused memory. */
export function listpackOf(arena: Arena, node: Pointer): Pointer {
  const stored = storedOf(arena, node);
  if (!isCompressed(arena, stored)) return stored;
  const pack = expand(arena, stored);
  arena.setPointer(node, LISTPACK, pack);
  return pack;
}

export function countOf(arena: Arena, node: Pointer): number {
  return arena.getInt(node, COUNT);
}

export function gap(arena: Arena, quicklist: Pointer): number {
  return arena.getInt(quicklist, GAP);
}

export function setGap(arena: Arena, quicklist: Pointer, bytes: number): void {
  arena.setInt(quicklist, GAP, bytes);
}

export function gapOf(arena: Arena, quicklist: Pointer, node: Pointer): number {
  const words = arena.words(quicklist);
  const at = wordOffset(quicklist);
  return words[at + HEAD] === node ? words[at + GAP] : 0;
}

/** Takes note of a node's listpack after it has changed. */
export function update(arena: Arena, quicklist: Pointer, node: Pointer, pack: Pointer): void {
  recount(arena, quicklist, node, pack, listpack.count(arena, pack) - countOf(arena, node));
}

/** The same, where it is known how many elements were added. */
export function recount(arena: Arena, quicklist: Pointer, node: Pointer, pack: Pointer, added: number): void {
  const words = arena.words(node);
  words[wordOffset(node) + LISTPACK] = pack;
  words[wordOffset(node) + COUNT] += added;
  arena.words(quicklist)[wordOffset(quicklist) + LENGTH] += added;
}

/** Adds a node for a listpack on one side of `anchor`, which is NULL only if there is no node yet. */
export function link(arena: Arena, quicklist: Pointer, anchor: Pointer, side: Side, pack: Pointer): Pointer {
  const node = arena.allocate(NODE_BYTES);
  const beyond = anchor === NULL ? NULL : neighbour(arena, anchor, side);
  join(arena, quicklist, anchor, side, node);
  join(arena, quicklist, node, side, beyond);
  arena.setInt(node, COUNT, 0);
  arena.setInt(quicklist, NODE_COUNT, nodeCount(arena, quicklist) + 1);
  update(arena, quicklist, node, pack);
  return node;
}

/** Frees a node, and hands its listpack to the caller, as it is stored. */
export function unlink(arena: Arena, quicklist: Pointer, node: Pointer): Pointer {
  const pack = storedOf(arena, node);
  if (outermost(arena, quicklist, HEAD) === node) setGap(arena, quicklist, 0);
  if (arena.getPointer(quicklist, BOOKMARK) === node)
    arena.setPointer(quicklist, BOOKMARK, neighbour(arena, node, TAIL));
  join(arena, quicklist, neighbour(arena, node, HEAD), TAIL, neighbour(arena, node, TAIL));
  arena.setInt(quicklist, LENGTH, arena.getInt(quicklist, LENGTH) - countOf(arena, node));
  arena.setInt(quicklist, NODE_COUNT, nodeCount(arena, quicklist) - 1);
  arena.free(node);
  return pack;
}

export function bookmarkHead(arena: Arena, quicklist: Pointer): void {
  arena.setPointer(quicklist, BOOKMARK, outermost(arena, quicklist, HEAD));
}

/** Relocates the bookmarked node and its listpack, and bookmarks the next. Returns false past the tail. */
export function relocateNext(arena: Arena, quicklist: Pointer): boolean {
  if (arena.getPointer(quicklist, BOOKMARK) === NULL) return false;
  const node = arena.relocateAt(quicklist, BOOKMARK);
  arena.relocateAt(node, LISTPACK);
  for (const side of [HEAD, TAIL]) join(arena, quicklist, node, side, neighbour(arena, node, side));
  arena.setPointer(quicklist, BOOKMARK, neighbour(arena, node, TAIL));
  return true;
}

/** Every use of a node begins here, which is how a snapshot gets to save it first. */
function reach(arena: Arena, node: Pointer): Pointer {
  arena.watcher?.beforeListNode(node);
  return node;
}

/** Puts `other` on one side of `node`. Where either is NULL, the one that is left becomes an end of the list. */
function join(arena: Arena, quicklist: Pointer, node: Pointer, side: Side, other: Pointer): void {
  if (node === NULL) arena.setPointer(quicklist, opposite(side), other);
  else arena.setPointer(node, side, other);
  if (other === NULL) arena.setPointer(quicklist, side, node);
  else arena.setPointer(other, opposite(side), node);
}
