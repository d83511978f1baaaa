import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { advance, byteOffset, NULL, type Pointer, wordOffset } from '../arena/pointer.ts';
import type { Random } from '../random.ts';
import { packedEquals } from '../strings/packed-string.ts';
import * as buckets from './bucket.ts';
import { BUCKET_BYTES, COUNT, ENTRIES, HASHES, OVERFLOW, SLOTS } from './bucket.ts';

// The one hash table, behind the keyspace, sets, hashes and sorted sets. It indexes entries that its
// owner allocates, each with a packed string as its key at the same offset.
//
//     table      | size | bucket count | directory | key offset |
//     directory  | segment | segment | ...
//     segment    | 128 buckets |              (the first one starts smaller)
//
// It resizes by linear hashing: one bucket at a time is split or merged, so there is never a second
// table, a rehash or a large allocation. Only compaction changes a table's own pointer.

const SIZE = 0;
const BUCKET_COUNT = 1;
const DIRECTORY = 2;
const KEY_OFFSET = 3;
const HEADER_BYTES = 16;

const SEGMENT_BITS = 7;
const SEGMENT_BUCKETS = 1 << SEGMENT_BITS;
/** Mean entries in a bucket. */
const SPLIT_LOAD = 5;
const MERGE_LOAD = 2;
/** Chance alone hardly ever makes a chain this long. */
const CROWDED_CHAIN = 24;
const MAX_RESIZE_STEPS = 8;

export type EntryVisitor = (entry: Pointer) => void;

const SKIP: EntryVisitor = () => {};

export function create(arena: Arena, keyOffsetBytes: number): Pointer {
  const table = arena.allocate(HEADER_BYTES);
  let directory: Pointer | undefined;
  try {
    directory = arena.allocate(4);
    arena.setPointer(directory, 0, arena.allocateZeroed(BUCKET_BYTES));
  } catch (error) {
    if (directory !== undefined) arena.free(directory);
    arena.free(table);
    throw error;
  }
  arena.setInt(table, SIZE, 0);
  arena.setInt(table, BUCKET_COUNT, 1);
  arena.setPointer(table, DIRECTORY, directory);
  arena.setInt(table, KEY_OFFSET, keyOffsetBytes);
  return table;
}

export function size(arena: Arena, table: Pointer): number {
  return arena.getInt(table, SIZE);
}

/** About what the table takes, without its entries. */
export function overheadBytes(arena: Arena, table: Pointer): number {
  const directoryBytes = arena.sizeOf(arena.getPointer(table, DIRECTORY));
  return HEADER_BYTES + directoryBytes + arena.getInt(table, BUCKET_COUNT) * BUCKET_BYTES;
}

/** The entry with this key, or NULL. */
export function find(arena: Arena, table: Pointer, key: Slice, hash: number): Pointer {
  let bucket = chainFor(arena, table, hash);
  do {
    const words = arena.words(bucket);
    const at = wordOffset(bucket);
    for (let slots = buckets.slotsWith(words, at, hash); slots !== 0; slots &= slots - 1) {
      const entry = words[at + ENTRIES + buckets.lowestOf(slots)] as Pointer;
      if (packedEquals(arena.block(entry), byteOffset(entry) + arena.getInt(table, KEY_OFFSET), key)) return entry;
    }
    bucket = words[at + OVERFLOW] as Pointer;
  } while (bucket !== NULL);
  return NULL;
}

/** Reads the start of the directory, to bring it into the processor's cache. */
export function touchDirectory(arena: Arena, table: Pointer): number {
  return arena.getInt(arena.getPointer(table, DIRECTORY), 0);
}

/** Whether an entry that may have been freed since is still there. It is not read. */
export function holds(arena: Arena, table: Pointer, entry: Pointer, hash: number): boolean {
  for (let bucket = chainFor(arena, table, hash); bucket !== NULL; bucket = buckets.overflowOf(arena, bucket)) {
    const words = arena.words(bucket);
    const at = wordOffset(bucket);
    for (let slot = words[at + COUNT] - 1; slot >= 0; slot--)
      if (words[at + ENTRIES + slot] === entry) return words[at + HASHES + slot] === hash;
  }
  return false;
}

/** Adds an entry whose key is not in the table yet. */
export function add(arena: Arena, table: Pointer, entry: Pointer, hash: number): void {
  const position = buckets.append(arena, chainFor(arena, table, hash), hash, entry);
  const newSize = size(arena, table) + 1;
  arena.setInt(table, SIZE, newSize);
  if (position >= CROWDED_CHAIN) {
    // Keys that come in the order of a larger table's scan share their low bits, and would pile up in
    // a few buckets until this table is as large. So it grows ahead of them.
    for (let i = 0; i < MAX_RESIZE_STEPS && canResize(arena, table); i++) split(arena, table);
  } else if (newSize > arena.getInt(table, BUCKET_COUNT) * SPLIT_LOAD && canResize(arena, table)) {
    split(arena, table);
  }
}

/** Adds up to `steps` buckets for entries that are to come. A bucket is cheapest to split while it is empty. */
export function growAhead(arena: Arena, table: Pointer, expectedSize: number, steps: number): void {
  const missing = Math.min(steps, expectedSize / SPLIT_LOAD - bucketCount(arena, table));
  for (let i = 0; i < missing && canResize(arena, table); i++) split(arena, table);
}

/** Takes an entry out. Its owner frees it. */
export function remove(arena: Arena, table: Pointer, entry: Pointer, hash: number): void {
  buckets.remove(arena, chainFor(arena, table, hash), entry);
  const newSize = size(arena, table) - 1;
  arena.setInt(table, SIZE, newSize);
  for (let i = 0; i < MAX_RESIZE_STEPS && newSize < (arena.getInt(table, BUCKET_COUNT) - 1) * MERGE_LOAD; i++) {
    if (canResize(arena, table)) merge(arena, table);
  }
}

/** Puts an entry with the same key in another's place. The old one may already be freed. */
export function replace(arena: Arena, table: Pointer, oldEntry: Pointer, newEntry: Pointer, hash: number): void {
  const chain = chainFor(arena, table, hash);
  buckets.setAt(arena, chain, buckets.positionOf(arena, chain, oldEntry), hash, newEntry);
}

/** An entry of a table that is not empty, each about as likely as any other. */
export function sample(arena: Arena, table: Pointer, random: Random): Pointer {
  for (;;) {
    const chain = chainAt(arena, table, random.below(arena.getInt(table, BUCKET_COUNT)));
    const length = buckets.chainLength(arena, chain);
    // Drawing among a fixed number of places, and again on an empty one, evens out full and sparse buckets.
    const position = random.below(Math.max(length, 2 * SLOTS));
    if (position < length) return buckets.entryAt(arena, chain, position);
  }
}

export function bucketCount(arena: Arena, table: Pointer): number {
  return arena.getInt(table, BUCKET_COUNT);
}

export function visitBucket(arena: Arena, table: Pointer, index: number, visit: buckets.HashVisitor): void {
  buckets.visitChain(arena, chainAt(arena, table, index), visit);
}

/** Visits every entry. The table must not change meanwhile. */
export function forEach(arena: Arena, table: Pointer, visit: EntryVisitor): void {
  const bucketCount = arena.getInt(table, BUCKET_COUNT);
  for (let index = 0; index < bucketCount; index++) buckets.visitChain(arena, chainAt(arena, table, index), visit);
}

/**
 * Visits one bucket and returns the next cursor; a walk starts and ends at 0. The table may change
 * between calls: an entry that is there throughout is visited, though after a merge maybe twice.
 *
 * A bucket holds the hashes that end in its index, so counting through the bits in reverse order
 * passes both halves of a split bucket one after the other.
 */
export function scan(arena: Arena, table: Pointer, cursor: number, visit: EntryVisitor): number {
  const bucketCount = arena.getInt(table, BUCKET_COUNT);
  const wide = maskFor(bucketCount);
  const isSplit = (cursor & (wide >> 1)) + (wide >> 1) + 1 < bucketCount;
  const mask = isSplit ? wide : wide >> 1;
  buckets.visitChain(arena, chainAt(arena, table, cursor & mask), visit);

  let next = cursor & mask;
  let bit = (mask + 1) >> 1;
  for (; (next & bit) !== 0; bit >>= 1) next ^= bit;
  return next | bit;
}

/**
 * Relocates one bucket, and has `relocate` do so with each of its entries. Returns the next cursor, as
 * `scan` does. The table's own allocation is its owner's to move.
 */
export function compact(
  arena: Arena,
  table: Pointer,
  cursor: number,
  relocate: (entry: Pointer, hash: number) => Pointer,
): number {
  if (cursor % SEGMENT_BUCKETS === 0 && cursor < arena.getInt(table, BUCKET_COUNT))
    arena.relocateAt(arena.relocateAt(table, DIRECTORY), cursor >> SEGMENT_BITS);
  for (let bucket = chainFor(arena, table, cursor); ; bucket = arena.relocateAt(bucket, OVERFLOW)) {
    buckets.touchEntries(arena, bucket);
    for (let slot = arena.getInt(bucket, COUNT) - 1; slot >= 0; slot--) {
      const entry = arena.getPointer(bucket, ENTRIES + slot);
      const moved = relocate(entry, arena.getInt(bucket, HASHES + slot));
      if (moved !== entry) arena.setPointer(bucket, ENTRIES + slot, moved);
    }
    if (buckets.overflowOf(arena, bucket) === NULL) return scan(arena, table, cursor, SKIP);
  }
}

/**
 * Frees the table from its last bucket on, handing each entry to `release`, and stops after about
 * `steps` entries. Returns true once the table is gone. Until then it is good for nothing else.
 */
export function dispose(arena: Arena, table: Pointer, steps: number, release: EntryVisitor): boolean {
  for (let left = steps; left > 0; ) {
    const index = arena.getInt(table, BUCKET_COUNT) - 1;
    const chain = chainAt(arena, table, index);
    left -= Math.max(1, buckets.chainLength(arena, chain));
    buckets.visitChain(arena, chain, release);
    buckets.truncate(arena, chain, 0);
    arena.setInt(table, BUCKET_COUNT, index);
    if (index % SEGMENT_BUCKETS === 0) arena.free(chain);
    if (index === 0) {
      arena.free(arena.getPointer(table, DIRECTORY));
      arena.free(table);
      return true;
    }
  }
  return false;
}

/** The low bits that number `bucketCount` buckets. */
function maskFor(bucketCount: number): number {
  return (1 << (32 - Math.clz32(bucketCount - 1))) - 1;
}

/** The bucket in which a lookup starts. */
export function chainFor(arena: Arena, table: Pointer, hash: number): Pointer {
  const bucketCount = arena.getInt(table, BUCKET_COUNT);
  const mask = maskFor(bucketCount);
  // A bucket that does not exist yet is still part of the one that it will be split from.
  return chainAt(arena, table, (hash & mask) < bucketCount ? hash & mask : hash & (mask >> 1));
}

/** Every use of a bucket passes here, which is how a snapshot gets to save it first. */
function chainAt(arena: Arena, table: Pointer, index: number): Pointer {
  arena.watcher?.beforeBucket(table, index);
  const segment = arena.getPointer(arena.getPointer(table, DIRECTORY), index >> SEGMENT_BITS);
  return advance(segment, (index & (SEGMENT_BUCKETS - 1)) * BUCKET_BYTES);
}

/** A split or merge must not fail halfway. Without memory it waits, and chains grow a little longer. */
function canResize(arena: Arena, table: Pointer): boolean {
  return arena.reserve((arena.getInt(table, BUCKET_COUNT) >> SEGMENT_BITS) * 4);
}

function split(arena: Arena, table: Pointer): void {
  const index = arena.getInt(table, BUCKET_COUNT);
  setBucketCount(arena, table, index + 1);
  const bit = 1 << (31 - Math.clz32(index));
  const source = chainAt(arena, table, index ^ bit);
  const target = chainAt(arena, table, index);
  buckets.clear(arena, target);
  const length = buckets.chainLength(arena, source);
  let kept = 0;
  for (let position = 0; position < length; position++) {
    const hash = buckets.hashAt(arena, source, position);
    const entry = buckets.entryAt(arena, source, position);
    if ((hash & bit) === 0) buckets.setAt(arena, source, kept++, hash, entry);
    else buckets.append(arena, target, hash, entry);
  }
  buckets.truncate(arena, source, kept);
}

function merge(arena: Arena, table: Pointer): void {
  const index = arena.getInt(table, BUCKET_COUNT) - 1;
  const source = chainAt(arena, table, index);
  const target = chainAt(arena, table, index ^ (1 << (31 - Math.clz32(index))));
  const length = buckets.chainLength(arena, source);
  for (let position = 0; position < length; position++) {
    buckets.append(arena, target, buckets.hashAt(arena, source, position), buckets.entryAt(arena, source, position));
  }
  buckets.truncate(arena, source, 0);
  setBucketCount(arena, table, index);
}

/** Makes room for one more bucket, or gives up the room of the last. */
function setBucketCount(arena: Arena, table: Pointer, count: number): void {
  const oldCount = arena.getInt(table, BUCKET_COUNT);
  const kept = Math.min(count, oldCount);
  let directory = arena.getPointer(table, DIRECTORY);
  if (kept < SEGMENT_BUCKETS) {
    const segment = arena.resize(arena.getPointer(directory, 0), count * BUCKET_BYTES, kept * BUCKET_BYTES);
    arena.setPointer(directory, 0, segment);
  } else if (kept % SEGMENT_BUCKETS === 0) {
    const last = kept >> SEGMENT_BITS;
    if (count < oldCount) arena.free(arena.getPointer(directory, last));
    directory = arena.resize(directory, (last + 1) * 4, last * 4);
    arena.setPointer(table, DIRECTORY, directory);
    if (count > oldCount) arena.setPointer(directory, last, arena.allocate(SEGMENT_BUCKETS * BUCKET_BYTES));
  }
  arena.setInt(table, BUCKET_COUNT, count);
}
