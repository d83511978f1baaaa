import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordOffset } from '../arena/pointer.ts';

// A hash table's bucket is the size of a cache line:
//
//     | count | 7 hashes | overflow | 7 entries |      (32-bit words)
//
// An eighth entry goes to an overflow bucket. A chain has no gaps: only its last bucket has room.
// With the hashes at hand, a lookup reads no entry but the right one, and a split reads none at all.

export const BUCKET_BYTES = 64;
export const SLOTS = 7;
export const COUNT = 0;
export const HASHES = 1;
export const OVERFLOW = 8;
export const ENTRIES = 9;

export type HashVisitor = (entry: Pointer, hash: number) => void;

const NOT_HELD = 'the entry is not in its hash table';

export function clear(arena: Arena, bucket: Pointer): void {
  arena.setInt(bucket, COUNT, 0);
  arena.setPointer(bucket, OVERFLOW, NULL);
}

export function overflowOf(arena: Arena, bucket: Pointer): Pointer {
  return arena.getPointer(bucket, OVERFLOW);
}

/**
 * A bit for each slot of the bucket at `at` that has this hash. A loop that stopped at the first would be mispredicted
 * on nearly every lookup.
 */
export function slotsWith(words: Int32Array, at: number, hash: number): number {
  const first = at + HASHES;
  const matches =
    +(words[first] === hash) |
    (+(words[first + 1] === hash) << 1) |
    (+(words[first + 2] === hash) << 2) |
    (+(words[first + 3] === hash) << 3) |
    (+(words[first + 4] === hash) << 4) |
    (+(words[first + 5] === hash) << 5) |
    (+(words[first + 6] === hash) << 6);
  return matches & ((1 << words[at + COUNT]) - 1);
}

export function lowestOf(slots: number): number {
  return 31 - Math.clz32(slots & -slots);
}

/** The entry that a lookup would read first in one bucket, or NULL. */
export function likelyEntry(arena: Arena, bucket: Pointer, hash: number): Pointer {
  const words = arena.words(bucket);
  const at = wordOffset(bucket);
  const slots = slotsWith(words, at, hash);
  return slots === 0 ? NULL : (words[at + ENTRIES + lowestOf(slots)] as Pointer);
}

export function chainLength(arena: Arena, chain: Pointer): number {
  let length = 0;
  for (let bucket = chain; bucket !== NULL; bucket = overflowOf(arena, bucket)) length += arena.getInt(bucket, COUNT);
  return length;
}

export function hashAt(arena: Arena, chain: Pointer, position: number): number {
  return arena.getInt(holding(arena, chain, position), HASHES + (position % SLOTS));
}

export function entryAt(arena: Arena, chain: Pointer, position: number): Pointer {
  return arena.getPointer(holding(arena, chain, position), ENTRIES + (position % SLOTS));
}

export function setAt(arena: Arena, chain: Pointer, position: number, hash: number, entry: Pointer): void {
  const bucket = holding(arena, chain, position);
  arena.setInt(bucket, HASHES + (position % SLOTS), hash);
  arena.setPointer(bucket, ENTRIES + (position % SLOTS), entry);
}

export function positionOf(arena: Arena, chain: Pointer, entry: Pointer): number {
  for (let bucket = chain, base = 0; bucket !== NULL; bucket = overflowOf(arena, bucket), base += SLOTS) {
    const count = arena.getInt(bucket, COUNT);
    for (let slot = 0; slot < count; slot++) if (arena.getPointer(bucket, ENTRIES + slot) === entry) return base + slot;
  }
  throw new Error(NOT_HELD);
}

/** Returns how many entries the chain had. */
export function append(arena: Arena, chain: Pointer, hash: number, entry: Pointer): number {
  let bucket = chain;
  let position = 0;
  for (; overflowOf(arena, bucket) !== NULL; position += SLOTS) bucket = overflowOf(arena, bucket);
  let count = arena.getInt(bucket, COUNT);
  position += count;
  if (count === SLOTS) {
    const overflow = arena.allocate(BUCKET_BYTES);
    clear(arena, overflow);
    arena.setPointer(bucket, OVERFLOW, overflow);
    bucket = overflow;
    count = 0;
  }
  arena.setInt(bucket, HASHES + count, hash);
  arena.setPointer(bucket, ENTRIES + count, entry);
  arena.setInt(bucket, COUNT, count + 1);
  return position;
}

/** Moves the chain's last entry to the place of one that it holds. */
export function remove(arena: Arena, chain: Pointer, entry: Pointer): void {
  const words = arena.words(chain);
  const at = wordOffset(chain);
  if (words[at + OVERFLOW] !== NULL) return removeFromLongChain(arena, chain, entry);
  const last = words[at + COUNT] - 1;
  let slot = last;
  while (slot >= 0 && words[at + ENTRIES + slot] !== entry) slot--;
  if (slot < 0) throw new Error(NOT_HELD);
  words[at + HASHES + slot] = words[at + HASHES + last];
  words[at + ENTRIES + slot] = words[at + ENTRIES + last];
  words[at + COUNT] = last;
}

function removeFromLongChain(arena: Arena, chain: Pointer, entry: Pointer): void {
  const last = chainLength(arena, chain) - 1;
  setAt(arena, chain, positionOf(arena, chain, entry), hashAt(arena, chain, last), entryAt(arena, chain, last));
  truncate(arena, chain, last);
}

export function visitChain(arena: Arena, chain: Pointer, visit: HashVisitor): void {
  for (let bucket = chain; bucket !== NULL; bucket = overflowOf(arena, bucket)) {
    const words = arena.words(bucket);
    const at = wordOffset(bucket);
    const count = words[at + COUNT];
    for (let slot = 0; slot < count; slot++) visit(words[at + ENTRIES + slot] as Pointer, words[at + HASHES + slot]);
  }
}

/** Reads from each of one bucket's entries, so that their cache misses overlap. */
export function touchEntries(arena: Arena, bucket: Pointer): void {
  let sum = 0;
  for (let slot = arena.getInt(bucket, COUNT) - 1; slot >= 0; slot--)
    sum ^= arena.getInt(arena.getPointer(bucket, ENTRIES + slot), 0);
  arena.touched = sum;
}

/** Keeps the first `length` entries. */
export function truncate(arena: Arena, chain: Pointer, length: number): void {
  const last = holding(arena, chain, length - 1);
  let spare = overflowOf(arena, last);
  arena.setInt(last, COUNT, length === 0 ? 0 : ((length - 1) % SLOTS) + 1);
  arena.setPointer(last, OVERFLOW, NULL);
  while (spare !== NULL) {
    const next = overflowOf(arena, spare);
    arena.free(spare);
    spare = next;
  }
}

function holding(arena: Arena, chain: Pointer, position: number): Pointer {
  let bucket = chain;
  for (let rest = position; rest >= SLOTS; rest -= SLOTS) bucket = overflowOf(arena, bucket);
  return bucket;
}
