import type { Slice } from '../protocol/slice.ts';
import type { Arena } from '../structures/arena/arena.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { overflowOf } from '../structures/hash-table/bucket.ts';
import * as hashTable from '../structures/hash-table/hash-table.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';
import { Cell } from '../values/cell.ts';
import { isEmbedded, isHeldInEntry } from '../values/string/string-value.ts';
import type { ValueStore } from '../values/value-store.ts';
import type { ValueType } from '../values/value-type.ts';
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
  readonly #spare = new Int32Array(BATCH_KEYS);
  readonly #roots = new Int32Array(BATCH_KEYS);
  #count = 0;
  #hasManyTables = false;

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
    const hash = this.#hasher.hash(key);
    const table = keys.tableFor(key);
    this.#hasManyTables = keys.slotting !== undefined;
    if (table !== NULL) this.#note(table, hash);
    return hash;
  }

  /** Takes a member if its collection is large, for `fetchMembers`, and then returns its hash. Otherwise 0. */
  addMember(keys: KeyTable, key: Slice, member: Slice): number {
    const cell = this.#cell;
    cell.entry = keys.lookUp(key, key.hash, this.#hasher);
    const table = cell.entry === NULL ? NULL : cell.value.memberTable;
    if (table === NULL) return 0;
    const hash = this.#hasher.hash(member);
    this.#note(table, hash);
    return hash;
  }

  fetch(): void {
    if (this.#hasManyTables) this.#readTables();
    const arena = this.#arena;
    const pointers = this.#pointers;
    const longEntries = this.#spare;
    const entryCount = this.#readEntries();
    let valueCount = 0;
    let longCount = 0;
    // Of the types that prefetch further, a batch follows the first that it meets.
    let deepType: ValueType | undefined;
    let rootCount = 0;
    for (let i = 0; i < entryCount; i++) {
      const entry = pointers[i] as Pointer;
      if (!isHeldInEntry(arena, entry)) {
        const value = keyEntry.value(arena, entry);
        pointers[valueCount++] = value;
        const type = this.#types.byId[keyEntry.type(arena, entry)];
        if (type.prefetch !== undefined) deepType ??= type;
        if (type === deepType) this.#roots[rootCount++] = value;
      } else if (isEmbedded(arena, entry)) {
        longEntries[longCount++] = entry;
      }
    }
    arena.touchAll(pointers, valueCount);
    arena.touchAll(longEntries, longCount, LONG_ENTRY_WORDS - 1);
    deepType?.prefetch?.(arena, this.#roots, rootCount);
  }

  fetchMembers(): void {
    this.#readEntries();
  }

  #note(table: Pointer, hash: number): void {
    this.#hashes[this.#count] = hash;
    this.#pointers[this.#count++] = table;
  }

  /** Follows the noted tables to their entries, which it leaves at the front of `#pointers`, and counts. */
  #readEntries(): number {
    const arena = this.#arena;
    const hashes = this.#hashes;
    const pointers = this.#pointers;
    const count = this.#count;
    this.#count = 0;
    // A lone miss has nothing to overlap with.
    if (count < 2) return 0;
    for (let i = 0; i < count; i++) pointers[i] = hashTable.chainFor(arena, pointers[i] as Pointer, hashes[i]);
    arena.touchAll(pointers, count);
    const overflows = this.#spare;
    let overflowCount = 0;
    for (let i = 0; i < count; i++) {
      const overflow = overflowOf(arena, pointers[i] as Pointer);
      if (overflow !== NULL) overflows[overflowCount++] = overflow;
    }
    arena.touchAll(overflows, overflowCount);
    let entryCount = 0;
    for (let i = 0; i < count; i++) {
      const entry = hashTable.likelyEntry(arena, pointers[i] as Pointer, hashes[i]);
      if (entry !== NULL) pointers[entryCount++] = entry;
    }
    arena.touchAll(pointers, entryCount);
    arena.touchAll(pointers, entryCount, SHORT_ENTRY_WORDS - 1);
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
