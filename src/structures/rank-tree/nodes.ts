import type { Arena } from '../arena/arena.ts';
import { type Pointer, wordOffset } from '../arena/pointer.ts';

// A rank tree is a B+ tree of scored entries, in order of score and then of member:
//
//     tree    | root | length | top level | its owner's pointer |
//     leaf    | count | 32 scores | 32 entries |
//     branch  | count | 32 scores | 32 entries | 32 children | 32 sizes |
//
// Leaves are level 0. A branch's slot holds the first score and entry under its child, and how many
// entries there are. Scores lie side by side, so a search takes a few cache misses for a million
// members, and reads an entry only to settle a tie.

export const TREE = { root: 0, length: 1, topLevel: 2, owner: 3, bytes: 16 } as const;

export const CAPACITY = 32;
/** No node but the root has fewer slots in use. */
export const MIN_COUNT = CAPACITY / 4;
/** Enough for more entries than an arena holds. */
export const MAX_LEVELS = 12;

const COUNT = 0;
const SCORES = 2;
const ENTRIES = SCORES + CAPACITY * 2;
const CHILDREN = ENTRIES + CAPACITY;
const SIZES = CHILDREN + CAPACITY;
export const LEAF_BYTES = CHILDREN * 4;
const BRANCH_BYTES = (SIZES + CAPACITY) * 4;

export function create(arena: Arena, level: number): Pointer {
  const node = arena.allocate(level === 0 ? LEAF_BYTES : BRANCH_BYTES);
  arena.setInt(node, COUNT, 0);
  return node;
}

export function count(arena: Arena, node: Pointer): number {
  return arena.getInt(node, COUNT);
}

export function scoreAt(arena: Arena, node: Pointer, slot: number): number {
  return arena.getDouble(node, SCORES + slot * 2);
}

export function entryAt(arena: Arena, node: Pointer, slot: number): Pointer {
  return arena.getPointer(node, ENTRIES + slot);
}

export function childAt(arena: Arena, branch: Pointer, slot: number): Pointer {
  return arena.getPointer(branch, CHILDREN + slot);
}

export function sizeAt(arena: Arena, branch: Pointer, slot: number): number {
  return arena.getInt(branch, SIZES + slot);
}

export function setKey(arena: Arena, node: Pointer, slot: number, score: number, entry: Pointer): void {
  arena.setDouble(node, SCORES + slot * 2, score);
  arena.setPointer(node, ENTRIES + slot, entry);
}

export function addToSize(arena: Arena, branch: Pointer, slot: number, amount: number): void {
  arena.words(branch)[wordOffset(branch) + SIZES + slot] += amount;
}

/** Has a branch's slot show the first key of its child. */
export function refreshKey(arena: Arena, branch: Pointer, slot: number): void {
  const child = childAt(arena, branch, slot);
  setKey(arena, branch, slot, scoreAt(arena, child, 0), entryAt(arena, child, 0));
}

/** Fills all of a branch's slot from a child, which is on `level`. */
export function setChild(arena: Arena, branch: Pointer, slot: number, child: Pointer, level: number): void {
  const slots = count(arena, child);
  arena.setPointer(branch, CHILDREN + slot, child);
  arena.setInt(branch, SIZES + slot, level === 0 ? slots : sizeBefore(arena, child, slots));
  refreshKey(arena, branch, slot);
}

export function relocateChild(arena: Arena, branch: Pointer, slot: number): Pointer {
  return arena.relocateAt(branch, CHILDREN + slot);
}

/** The entries under the children before a slot. */
export function sizeBefore(arena: Arena, branch: Pointer, slot: number): number {
  const words = arena.words(branch);
  const first = wordOffset(branch) + SIZES;
  let size = 0;
  for (let at = first; at < first + slot; at++) size += words[at];
  return size;
}

/** Reads from each cache line of a node's keys, so that their misses overlap. */
export function touch(arena: Arena, node: Pointer): void {
  const words = arena.words(node);
  const at = wordOffset(node);
  const scores = words[at] ^ words[at + 16] ^ words[at + 32] ^ words[at + 48];
  arena.touched = scores ^ words[at + 64] ^ words[at + 80] ^ words[at + CHILDREN - 1];
}

/** How many of a node's scores are lower than this one. None is lower than NaN. */
export function countBelow(arena: Arena, node: Pointer, score: number): number {
  // A scan takes fewer wrong guesses of the processor than bisection does.
  const doubles = arena.doubles(node);
  const first = (wordOffset(node) + SCORES) >> 1;
  const end = first + count(arena, node);
  let at = first;
  while (at + 3 < end && doubles[at + 3] < score) at += 4;
  while (at < end && doubles[at] < score) at++;
  return at - first;
}

/** Moves the slots from `start` on by `distance`, which opens a gap there or closes one before it. */
export function shift(arena: Arena, node: Pointer, level: number, start: number, distance: number): void {
  const end = count(arena, node);
  const words = arena.words(node);
  const doubles = arena.doubles(node);
  const base = wordOffset(node);
  const scores = (base + SCORES) >> 1;
  const step = distance > 0 ? -1 : 1;
  for (let left = end - start, slot = distance > 0 ? end - 1 : start; left > 0; left--, slot += step) {
    doubles[scores + slot + distance] = doubles[scores + slot];
    words[base + ENTRIES + slot + distance] = words[base + ENTRIES + slot];
    if (level === 0) continue;
    words[base + CHILDREN + slot + distance] = words[base + CHILDREN + slot];
    words[base + SIZES + slot + distance] = words[base + SIZES + slot];
  }
  words[base + COUNT] = end + distance;
}

/** Moves slots between two neighbours, in either direction, until the left one has `leftCount`. */
export function share(arena: Arena, left: Pointer, right: Pointer, level: number, leftCount: number): void {
  const oldCount = count(arena, left);
  const surplus = oldCount - leftCount;
  if (surplus > 0) shift(arena, right, level, 0, surplus);
  for (let i = 0; i < surplus; i++) copySlot(arena, level, left, leftCount + i, right, i);
  for (let i = 0; i < -surplus; i++) copySlot(arena, level, right, i, left, oldCount + i);
  if (surplus < 0) shift(arena, right, level, -surplus, surplus);
  arena.setInt(left, COUNT, leftCount);
}

function copySlot(arena: Arena, level: number, from: Pointer, slot: number, to: Pointer, toSlot: number): void {
  setKey(arena, to, toSlot, scoreAt(arena, from, slot), entryAt(arena, from, slot));
  if (level === 0) return;
  arena.setPointer(to, CHILDREN + toSlot, childAt(arena, from, slot));
  arena.setInt(to, SIZES + toSlot, sizeAt(arena, from, slot));
}
