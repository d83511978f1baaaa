import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';

// Allocations ordered by when they expire, as a binary heap:
//
//     heap     | size | segment | segment | ...
//     segment  | 256 records |                       (the first one starts smaller)
//     record   | item: 4 bytes | expiry time in Unix ms: 8 bytes |
//
// An item keeps its record's index in the last word of its allocation. That word counts only if the
// record points back at the item, so an allocation that never joins needs no flag and no spare word.
//
// An empty heap is NULL. A change may move the heap, and returns where it is.

/** What an item must leave free at the end of its allocation. */
export const SLOT_BYTES = 4;

const SIZE = 0;
const SEGMENTS = 1;
const RECORD_WORDS = 3;
const RECORD_BYTES = RECORD_WORDS * 4;
const SEGMENT_BITS = 8;
const SEGMENT_RECORDS = 1 << SEGMENT_BITS;
const ABSENT = -1;

export function size(arena: Arena, heap: Pointer): number {
  return heap === NULL ? 0 : arena.getInt(heap, SIZE);
}

/** About what the heap takes, without its items. */
export function overheadBytes(arena: Arena, heap: Pointer): number {
  return heap === NULL ? 0 : arena.sizeOf(heap) + size(arena, heap) * RECORD_BYTES;
}

/** The item that expires first, of a heap that is not empty. */
export function firstItem(arena: Arena, heap: Pointer): Pointer {
  return itemAt(arena, heap, 0);
}

export function firstTime(arena: Arena, heap: Pointer): number | undefined {
  return heap === NULL ? undefined : timeAt(arena, heap, 0);
}

export function timeOf(arena: Arena, heap: Pointer, item: Pointer): number | undefined {
  const index = indexOf(arena, heap, item);
  return index === ABSENT ? undefined : timeAt(arena, heap, index);
}

/** Adds an item, or changes its time. */
export function set(arena: Arena, heap: Pointer, item: Pointer, atMs: number): Pointer {
  const index = indexOf(arena, heap, item);
  const grown = index === ABSENT ? grow(arena, heap) : heap;
  sift(arena, grown, index === ABSENT ? size(arena, grown) - 1 : index, item, atMs);
  return grown;
}

/** Takes an item out, if it is in. */
export function remove(arena: Arena, heap: Pointer, item: Pointer): Pointer {
  const index = indexOf(arena, heap, item);
  if (index === ABSENT) return heap;
  const last = size(arena, heap) - 1;
  arena.setInt(heap, SIZE, last);
  if (index < last) sift(arena, heap, index, itemAt(arena, heap, last), timeAt(arena, heap, last));
  return last % SEGMENT_RECORDS === 0 ? dropSegment(arena, heap, last >> SEGMENT_BITS) : heap;
}

/** Relocates an allocation that may be in the heap, and returns where it is. */
export function relocateItem(arena: Arena, heap: Pointer, item: Pointer): Pointer {
  const index = indexOf(arena, heap, item);
  const moved = arena.relocate(item);
  if (moved !== item && index !== ABSENT) arena.setPointer(segmentOf(arena, heap, index), wordOf(index), moved);
  return moved;
}

/** Relocates one segment, and returns false if there are not so many. The heap itself is its owner's to move. */
export function relocateSegment(arena: Arena, heap: Pointer, segment: number): boolean {
  const exists = segment * SEGMENT_RECORDS < size(arena, heap);
  if (exists) arena.relocateAt(heap, SEGMENTS + segment);
  return exists;
}

/** Frees up to `steps` segments without touching any item. Until it returns NULL, the heap is good for nothing else. */
export function dispose(arena: Arena, heap: Pointer, steps: number): Pointer {
  let rest = heap;
  for (let step = 0; step < steps && rest !== NULL; step++) {
    rest = dropSegment(arena, rest, (size(arena, rest) - 1) >> SEGMENT_BITS);
  }
  return rest;
}

function indexOf(arena: Arena, heap: Pointer, item: Pointer): number {
  if (heap === NULL) return ABSENT;
  const index = arena.getInt(item, slotWord(arena, item));
  return index >= 0 && index < size(arena, heap) && itemAt(arena, heap, index) === item ? index : ABSENT;
}

/** Puts a record where it belongs, starting from a free index. */
function sift(arena: Arena, heap: Pointer, start: number, item: Pointer, atMs: number): void {
  const count = size(arena, heap);
  let index = start;
  while (index > 0 && timeAt(arena, heap, (index - 1) >> 1) > atMs) index = move(arena, heap, (index - 1) >> 1, index);
  for (let child = index * 2 + 1; child < count; child = index * 2 + 1) {
    if (child + 1 < count && timeAt(arena, heap, child + 1) < timeAt(arena, heap, child)) child++;
    if (timeAt(arena, heap, child) >= atMs) break;
    index = move(arena, heap, child, index);
  }
  write(arena, heap, index, item, atMs);
}

/** Returns the index that has become free. */
function move(arena: Arena, heap: Pointer, from: number, to: number): number {
  write(arena, heap, to, itemAt(arena, heap, from), timeAt(arena, heap, from));
  return from;
}

function grow(arena: Arena, heap: Pointer): Pointer {
  const count = size(arena, heap);
  const word = SEGMENTS + (count >> SEGMENT_BITS);
  let grown = heap;
  if (count % SEGMENT_RECORDS === 0) {
    grown = heap === NULL ? arena.allocate((word + 1) * 4) : arena.resize(heap, (word + 1) * 4, word * 4);
    arena.setPointer(grown, word, arena.allocate(count === 0 ? RECORD_BYTES : SEGMENT_RECORDS * RECORD_BYTES));
  } else if (count < SEGMENT_RECORDS) {
    const segment = arena.resize(arena.getPointer(heap, word), (count + 1) * RECORD_BYTES, count * RECORD_BYTES);
    arena.setPointer(heap, word, segment);
  }
  arena.setInt(grown, SIZE, count + 1);
  return grown;
}

function dropSegment(arena: Arena, heap: Pointer, lastSegment: number): Pointer {
  arena.free(arena.getPointer(heap, SEGMENTS + lastSegment));
  arena.setInt(heap, SIZE, lastSegment << SEGMENT_BITS);
  if (lastSegment > 0) return heap;
  arena.free(heap);
  return NULL;
}

function itemAt(arena: Arena, heap: Pointer, index: number): Pointer {
  return arena.getPointer(segmentOf(arena, heap, index), wordOf(index));
}

function timeAt(arena: Arena, heap: Pointer, index: number): number {
  return arena.getInt64(segmentOf(arena, heap, index), wordOf(index) + 1) as number;
}

function write(arena: Arena, heap: Pointer, index: number, item: Pointer, atMs: number): void {
  const segment = segmentOf(arena, heap, index);
  arena.setPointer(segment, wordOf(index), item);
  arena.setInt64(segment, wordOf(index) + 1, atMs);
  arena.setInt(item, slotWord(arena, item), index);
}

function segmentOf(arena: Arena, heap: Pointer, index: number): Pointer {
  return arena.getPointer(heap, SEGMENTS + (index >> SEGMENT_BITS));
}

function wordOf(index: number): number {
  return (index & (SEGMENT_RECORDS - 1)) * RECORD_WORDS;
}

function slotWord(arena: Arena, item: Pointer): number {
  return (arena.sizeOf(item) - SLOT_BYTES) >> 2;
}
