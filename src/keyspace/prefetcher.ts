import { EMPTY_BLOCK } from '../protocol/block.ts';
import { Slice } from '../protocol/slice.ts';
import type { Arena } from '../structures/arena/arena.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { likelyEntry, overflowOf } from '../structures/hash-table/bucket.ts';
import * as hashTable from '../structures/hash-table/hash-table.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';
import { Cell } from '../values/cell.ts';
import { isEmbedded, isHeldInEntry } from '../values/string/string-value.ts';
import type { ValueStore } from '../values/value-store.ts';
import type { ValueType } from '../values/value-type.ts';
import { EntryHints } from './entry-hints.ts';
import type { KeyTable } from './key-table.ts';

const BATCH_KEYS = 64;
/** A table with fewer keys is in the processor's cache anyway. */
const MIN_TABLE_KEYS = 8192;
/** About where a typical entry ends, without and with a string in it. Either may be in a further cache line. */
const SHORT_ENTRY_WORDS = 10;
const LONG_ENTRY_WORDS = 24;

/**
 * Pulls keys that are about to be used into the processor's cache.
 *
 * Most of a lookup's time goes on three cache misses, each waiting for the last: bucket, entry, value.
 * Taking each of those steps for a batch of keys, in a loop that does nothing else, lets them overlap.
 */
export class Prefetcher {
  readonly #arena: Arena;
  readonly #hasher: Hasher;
  readonly #types: ValueStore['types'];
  readonly #cell: Cell;
  readonly #hashes = new Int32Array(BATCH_KEYS);
  readonly #pointers = new Int32Array(BATCH_KEYS);
  readonly #entries = new Int32Array(BATCH_KEYS);
  readonly #roots = new Int32Array(BATCH_KEYS);
  #count = 0;
  /** A batch is taken to be like the last. Finding out first would take a further round of misses. */
  #entryWords = SHORT_ENTRY_WORDS;
  /** The database of the keys that have been noted. */
  #keys: KeyTable | undefined = undefined;
  /** The last key, which queues and leaderboards name again and again. */
  readonly #lastKey = new Slice();
  /** That of the cell's value. */
  #memberTable = NULL;

  constructor(store: ValueStore) {
    this.#arena = store.arena;
    this.#hasher = store.hasher;
    this.#types = store.types;
    this.#cell = new Cell(store);
  }

  get isFull(): boolean {
    return this.#count === BATCH_KEYS;
  }

  helps(keys: KeyTable): boolean {
    return keys.size >= MIN_TABLE_KEYS;
  }

  /** Returns the key's hash. */
  add(keys: KeyTable, key: Slice): number {
    if (keys !== this.#keys || this.isFull) {
      this.fetch();
      this.#keys = keys;
    } else if (key.equals(this.#lastKey)) {
      return this.#lastKey.hash;
    }
    const hash = this.#hasher.hash(key);
    this.#lastKey.point(key.block, key.start, key.end).hash = hash;
    const table = keys.tableFor(key);
    if (table !== NULL) this.#note(table, hash);
    return hash;
  }

  /** Takes a member if its collection is large, for `fetchMembers`, and then returns its hash. Otherwise 0. */
  addMember(keys: KeyTable, key: Slice, member: Slice): number {
    const entry = keys.lookUp(key, key.hash, this.#hasher);
    if (entry === NULL) return 0;
    const cell = this.#cell;
    if (entry !== cell.entry) {
      cell.entry = entry;
      this.#memberTable = cell.value.memberTable;
    }
    if (this.#memberTable === NULL) return 0;
    const hash = this.#hasher.hash(member);
    this.#note(this.#memberTable, hash);
    return hash;
  }

  fetch(): void {
    const keys = this.#keys;
    if (keys === undefined) return;
    this.#keys = undefined;
    this.#lastKey.point(EMPTY_BLOCK, 0, 0);
    if (keys.slotting !== undefined) this.#readTables();
    const arena = this.#arena;
    const values = this.#pointers;
    const entries = this.#entries;
    keys.hints ??= new EntryHints();
    const entryCount = this.#readEntries(this.#entryWords, keys.hints);
    let valueCount = 0;
    let longCount = 0;
    // Of the types that prefetch further, a batch follows the first that it meets.
    let deepType: ValueType | undefined;
    let rootCount = 0;
    for (let i = 0; i < entryCount; i++) {
      const entry = entries[i] as Pointer;
      const header = keyEntry.header(arena, entry);
      if (!isHeldInEntry(header)) {
        const value = keyEntry.value(arena, entry);
        values[valueCount++] = value;
        const type = this.#types.byId[keyEntry.typeIn(header)];
        if (type.prefetch !== undefined) deepType ??= type;
        if (type === deepType) this.#roots[rootCount++] = value;
      } else if (isEmbedded(header)) {
        longCount++;
      }
    }
    arena.touchAll(values, valueCount);
    if (entryCount > 0) this.#entryWords = longCount * 4 > entryCount ? LONG_ENTRY_WORDS : SHORT_ENTRY_WORDS;
    deepType?.prefetch?.(arena, this.#roots, rootCount);
  }

  fetchMembers(): void {
    this.#cell.entry = NULL;
    this.#readEntries(SHORT_ENTRY_WORDS, undefined);
  }

  #note(table: Pointer, hash: number): void {
    this.#hashes[this.#count] = hash;
    this.#pointers[this.#count++] = table;
  }

  /** Follows the noted tables to their entries, which it puts in `#entries`, and counts. */
  #readEntries(entryWords: number, hints: EntryHints | undefined): number {
    const arena = this.#arena;
    const hashes = this.#hashes;
    const buckets = this.#pointers;
    const entries = this.#entries;
    let count = this.#count;
    this.#count = 0;
    // A lone miss has nothing to overlap with.
    if (count < 2) return 0;
    for (let i = 0; i < count; i++) buckets[i] = hashTable.chainFor(arena, buckets[i] as Pointer, hashes[i]);
    let entryCount = 0;
    while (count > 0) {
      arena.touchAll(buckets, count);
      let overflowCount = 0;
      for (let i = 0; i < count; i++) {
        const bucket = buckets[i] as Pointer;
        const hash = hashes[i];
        const entry = likelyEntry(arena, bucket, hash);
        if (entry !== NULL) {
          entries[entryCount++] = entry;
          hints?.set(hash, entry);
        } else if (overflowOf(arena, bucket) !== NULL) {
          buckets[overflowCount] = overflowOf(arena, bucket);
          hashes[overflowCount++] = hash;
        }
      }
      count = overflowCount;
    }
    arena.touchAll(entries, entryCount, 0, entryWords - 1);
    return entryCount;
  }

  /** With a table for each slot, its header and its directory are two more misses. */
  #readTables(): void {
    const arena = this.#arena;
    arena.touchAll(this.#pointers, this.#count);
    let checksum = 0;
    for (let i = 0; i < this.#count; i++) checksum ^= hashTable.touchDirectory(arena, this.#pointers[i] as Pointer);
    arena.touched = checksum;
  }
}
