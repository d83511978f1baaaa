import type { Slice } from '../protocol/slice.ts';
import type { Arena } from '../structures/arena/arena.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as hashTable from '../structures/hash-table.ts';
import type { Hasher } from '../structures/hasher.ts';
import * as keyEntry from '../structures/key-entry.ts';
import { isHeldInEntry } from '../values/string-value.ts';
import type { ValueStore } from '../values/value.ts';
import type { KeyTable } from './key-table.ts';

const BATCH_KEYS = 32;
/** A table with fewer keys is in the processor's cache anyway. */
const MIN_TABLE_KEYS = 8192;

/**
 * Pulls keys that are about to be used into the processor's cache.
 *
 * Most of a lookup's time goes on three cache misses, each waiting for the last: bucket, entry, value.
 * Taking each of those steps for a batch of keys, in a loop that does nothing else, lets them overlap.
 */
export class Prefetcher {
  /** What was read, kept only so that the compiler cannot leave the reading out. */
  checksum = 0;
  readonly #arena: Arena;
  readonly #hasher: Hasher;
  readonly #hashes = new Int32Array(BATCH_KEYS);
  readonly #pointers = new Int32Array(BATCH_KEYS);
  #count = 0;
  #hasManyTables = false;

  constructor({ arena, hasher }: ValueStore) {
    this.#arena = arena;
    this.#hasher = hasher;
  }

  get isFull(): boolean {
    return this.#count === BATCH_KEYS;
  }

  helps(keys: KeyTable): boolean {
    return keys.size >= MIN_TABLE_KEYS;
  }

  add(keys: KeyTable, key: Slice): void {
    const table = keys.tableFor(key);
    if (table === NULL) return;
    this.#hasManyTables = keys.slotting !== undefined;
    this.#hashes[this.#count] = this.#hasher.hash(key);
    this.#pointers[this.#count++] = table;
  }

  fetch(): void {
    const arena = this.#arena;
    const pointers = this.#pointers;
    if (this.#hasManyTables) this.#readTables();
    for (let i = 0; i < this.#count; i++)
      pointers[i] = hashTable.chainFor(arena, pointers[i] as Pointer, this.#hashes[i]);
    this.#read(this.#count);
    let entryCount = 0;
    for (let i = 0; i < this.#count; i++) {
      const entry = hashTable.likelyEntry(arena, pointers[i] as Pointer, this.#hashes[i]);
      if (entry !== NULL) pointers[entryCount++] = entry;
    }
    this.#read(entryCount);
    let valueCount = 0;
    for (let i = 0; i < entryCount; i++) {
      const entry = pointers[i] as Pointer;
      if (!isHeldInEntry(arena, entry)) pointers[valueCount++] = keyEntry.value(arena, entry);
    }
    this.#read(valueCount);
    this.#count = 0;
  }

  /** With a table for each slot, its header and its directory are two more misses. */
  #readTables(): void {
    const arena = this.#arena;
    let checksum = 0;
    for (let i = 0; i < this.#count; i++) checksum ^= hashTable.size(arena, this.#pointers[i] as Pointer);
    for (let i = 0; i < this.#count; i++) checksum ^= hashTable.touchDirectory(arena, this.#pointers[i] as Pointer);
    this.checksum = checksum;
  }

  #read(count: number): void {
    let checksum = 0;
    for (let i = 0; i < count; i++) checksum ^= this.#arena.touch(this.#pointers[i] as Pointer);
    this.checksum = checksum;
  }
}
