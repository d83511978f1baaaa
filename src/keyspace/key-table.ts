import { Slice } from '../protocol/slice.ts';
import type { Arena } from '../structures/arena/arena.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { TtlIndex } from '../structures/expiry/ttl-index.ts';
import type { HashVisitor } from '../structures/hash-table/bucket.ts';
import type { EntryVisitor } from '../structures/hash-table/hash-table.ts';
import * as hashTable from '../structures/hash-table/hash-table.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';
import type { Random } from '../structures/random.ts';
import { type KeyCensus, TypeId } from '../values/value-type.ts';
import type { EntryHints } from './entry-hints.ts';
import { FieldTtlIndex } from './field-ttl-index.ts';
import { SizeCounts } from './key-sizes.ts';
import { StreamIndex } from './stream-index.ts';

/** How a database divides its keys among tables: one for each slot in a cluster. */
export interface Slotting {
  readonly slotCount: number;
  slotOf(key: Slice): number;
}

/** What a snapshot must hear of a table that it has yet to finish. */
export interface TableKeeper {
  /** A key is about to change or go. */
  beforeWrite(entry: Pointer): void;
  /** The table has left its database. The keeper has it freed once it is done with it. */
  keepFlushed(): void;
}

/** Sizes are also summed for groups of this many slots, so that a fair random key takes two short searches. */
const GROUP_BITS = 7;

/** The keys of one database and their TTLs. FLUSHDB and SWAPDB exchange it whole. */
export class KeyTable implements KeyCensus {
  size = 0;
  /** The snapshot mark of every key, but for those that the keeper has yet to save. */
  mark = false;
  foundHash = 0;
  keeper: TableKeeper | undefined;
  /** The prefetcher makes and fills them. */
  hints: EntryHints | undefined = undefined;
  /** Only a node of a cluster has one. */
  readonly slotting: Slotting | undefined;
  readonly ttls: TtlIndex;
  readonly fieldTtls: FieldTtlIndex;
  /** Whoever adds, changes or removes a key keeps these current, through the gate's `sizes`. */
  readonly sizes = new SizeCounts();
  readonly streams: StreamIndex;
  /** For the first table that a file is loaded into: what puts the file's auxiliary records into effect. */
  readonly afterLoad: (() => void)[] = [];
  readonly #arena: Arena;
  /** NULL until a slot gets its first key. */
  readonly #tables: Pointer[];
  readonly #groupSizes: number[];
  readonly #typeSizes: number[] = new Array(keyEntry.TYPE_COUNT).fill(0);
  readonly #key = new Slice();
  /** What `lookUp` found last. It is forgotten whenever an entry leaves or moves. */
  #found = NULL;

  constructor(arena: Arena, slotting?: Slotting) {
    const slotCount = slotting?.slotCount ?? 1;
    this.ttls = new TtlIndex(arena);
    this.fieldTtls = new FieldTtlIndex(arena);
    this.streams = new StreamIndex(arena);
    this.#arena = arena;
    this.slotting = slotting;
    this.#tables = new Array(slotCount).fill(NULL);
    this.#groupSizes = new Array(((slotCount - 1) >> GROUP_BITS) + 1).fill(0);
  }

  get overheadBytes(): number {
    return this.#tables.reduce(
      (sum, table) => sum + (table === NULL ? 0 : hashTable.overheadBytes(this.#arena, table)),
      0,
    );
  }

  get timedHashCount(): number {
    return this.fieldTtls.size;
  }

  get newestStreamType(): number {
    return this.streams.newestRdbType;
  }

  sizeOfType(typeId: number): number {
    return this.#typeSizes[typeId];
  }

  /** Whether one command may use both keys, as any two can outside a cluster. */
  sharesSlot(a: Slice, b: Slice): boolean {
    return this.slotting?.slotOf(a) === this.slotting?.slotOf(b);
  }

  sizeOfSlot(slot: number): number {
    return this.#tables[slot] === NULL ? 0 : hashTable.size(this.#arena, this.#tables[slot]);
  }

  /** Copies of up to `limit` of a slot's keys, expired ones too. */
  keysInSlot(slot: number, limit: number): Slice[] {
    const keys: Slice[] = [];
    const wanted = Math.min(limit, this.sizeOfSlot(slot));
    const visit = (entry: Pointer): void => {
      if (keys.length < wanted) keys.push(keyEntry.key(this.#arena, entry, this.#key).copy());
    };
    for (let cursor = 0; keys.length < wanted; )
      cursor = hashTable.scan(this.#arena, this.#tables[slot], cursor, visit);
    return keys;
  }

  /** The hash table that a key belongs in, or NULL if that has never had a key. */
  tableFor(key: Slice): Pointer {
    return this.#tables[this.slotting === undefined ? 0 : this.slotting.slotOf(key)];
  }

  find(key: Slice, hash: number): Pointer {
    const table = this.tableFor(key);
    return table === NULL ? NULL : hashTable.find(this.#arena, table, key, hash);
  }

  /**
   * Like `find`, with a hash of 0 if it is not known yet, and leaves the entry's in `foundHash`. Queues, counters
   * and scripts name the same key again and again, so the last one is tried before any hashing.
   */
  lookUp(key: Slice, hash: number, hasher: Hasher): Pointer {
    const likely = hash === 0 || this.hints === undefined ? this.#found : this.hints.get(hash);
    if (likely !== NULL && keyEntry.hasKey(this.#arena, likely, key)) {
      if (hash !== 0) this.foundHash = hash;
      this.#found = likely;
    } else {
      this.foundHash = hash === 0 ? hasher.hash(key) : hash;
      this.#found = this.find(key, this.foundHash);
    }
    return this.#found;
  }

  /** The bucket in which a lookup of an entry's key would start, or NULL. */
  bucketFor(entry: Pointer, hash: number): Pointer {
    const table = this.#tables[this.slotOf(entry)];
    return table === NULL ? NULL : hashTable.chainFor(this.#arena, table, hash);
  }

  /** Whether an entry that was seen earlier, and may have been freed since, is still a key. */
  holds(entry: Pointer, hash: number, slot: number): boolean {
    return this.#tables[slot] !== NULL && hashTable.holds(this.#arena, this.#tables[slot], entry, hash);
  }

  add(entry: Pointer, hash: number): void {
    const slot = this.slotOf(entry);
    if (this.#tables[slot] === NULL) this.#tables[slot] = hashTable.create(this.#arena, keyEntry.KEY_OFFSET_BYTES);
    keyEntry.setMark(this.#arena, entry, this.mark);
    hashTable.add(this.#arena, this.#tables[slot], entry, hash);
    this.#groupSizes[slot >> GROUP_BITS]++;
    this.#typeSizes[keyEntry.type(this.#arena, entry)]++;
    this.size++;
    this.noteChange(entry);
  }

  /** Brings the indexes up to date with a key's value. */
  noteChange(entry: Pointer, typeId = keyEntry.type(this.#arena, entry)): void {
    if (typeId === TypeId.hash) this.fieldTtls.update(entry);
    else if (typeId === TypeId.stream) this.streams.update(entry);
  }

  /** Makes up to `steps` buckets for keys that are to come. The tables of slots are too small to gain from it. */
  growAhead(expectedSize: number, steps: number): void {
    if (!this.slotting && this.size > 0) hashTable.growAhead(this.#arena, this.#tables[0], expectedSize, steps);
  }

  /** Takes out an entry and its TTL. */
  remove(entry: Pointer, hash: number): void {
    const slot = this.slotOf(entry);
    this.#forget(hash);
    this.ttls.delete(entry);
    this.fieldTtls.delete(entry);
    this.streams.delete(entry);
    hashTable.remove(this.#arena, this.#tables[slot], entry, hash);
    this.#groupSizes[slot >> GROUP_BITS]--;
    this.#typeSizes[keyEntry.type(this.#arena, entry)]--;
    this.size--;
  }

  /** Puts an entry with the same key in another's place, with its TTL. */
  replace(oldEntry: Pointer, newEntry: Pointer, hash: number): void {
    this.#forget(hash);
    this.ttls.transfer(oldEntry, newEntry);
    this.fieldTtls.delete(oldEntry);
    this.streams.delete(oldEntry);
    this.noteChange(newEntry);
    this.#typeSizes[keyEntry.type(this.#arena, oldEntry)]--;
    this.#typeSizes[keyEntry.type(this.#arena, newEntry)]++;
    keyEntry.setMark(this.#arena, newEntry, this.mark);
    hashTable.replace(this.#arena, this.#tables[this.slotOf(newEntry)], oldEntry, newEntry, hash);
  }

  /** A random entry of a table that is not empty. */
  sample(random: Random): Pointer {
    let rank = random.below(this.size);
    let group = 0;
    while (rank >= this.#groupSizes[group]) rank -= this.#groupSizes[group++];
    let slot = group << GROUP_BITS;
    while (rank >= this.sizeOfSlot(slot)) rank -= this.sizeOfSlot(slot++);
    return hashTable.sample(this.#arena, this.#tables[slot], random);
  }

  /** Visits one bucket, as `hashTable.scan` does. The cursor's low digits are the slot, as in Redis. */
  scan(cursor: number, visit: EntryVisitor): number {
    const slotCount = this.#tables.length;
    const slot = cursor % slotCount;
    if (this.sizeOfSlot(slot) > 0) {
      const next = hashTable.scan(this.#arena, this.#tables[slot], Math.floor(cursor / slotCount) | 0, visit);
      if (next !== 0) return next * slotCount + slot;
    }
    return this.#slotAfter(slot);
  }

  /** Like `scan`, in the order of memory. That is much faster, but a resize may make it miss keys. */
  sweep(cursor: number, visit: HashVisitor): number {
    const slotCount = this.#tables.length;
    const slot = cursor % slotCount;
    const index = Math.floor(cursor / slotCount) | 0;
    const table = this.#tables[slot];
    if (table === NULL || index >= hashTable.bucketCount(this.#arena, table)) return this.#slotAfter(slot);
    hashTable.visitBucket(this.#arena, table, index, visit);
    return cursor + slotCount;
  }

  /** Relocates one bucket and its entries, shows each of them, and returns the next cursor, as `scan` does. */
  compact(cursor: number, visit: EntryVisitor): number {
    const arena = this.#arena;
    const tables = this.#tables;
    let slot = cursor % tables.length;
    if (tables[slot] !== NULL) {
      tables[slot] = arena.relocate(tables[slot]);
      const next = hashTable.compact(arena, tables[slot], Math.floor(cursor / tables.length), (entry, hash) => {
        const moved = arena.relocate(entry);
        this.#forget(hash);
        if (moved !== entry) this.ttls.transfer(moved, moved);
        this.fieldTtls.follow(moved);
        this.streams.follow(moved);
        visit(moved);
        return moved;
      });
      if (next !== 0) return next * tables.length + slot;
    }
    do slot++;
    while (tables[slot] === NULL);
    return slot % tables.length;
  }

  /** Frees the tables a piece at a time, handing each entry to `release`. Returns true once all are gone. */
  dispose(steps: number, release: EntryVisitor): boolean {
    if (!this.ttls.dispose(steps) || !this.fieldTtls.dispose(steps) || !this.streams.dispose(steps)) return false;
    const tables = this.#tables;
    while (tables.at(-1) === NULL) tables.pop();
    if (tables.length > 0 && hashTable.dispose(this.#arena, tables[tables.length - 1], steps, release)) tables.pop();
    return tables.length === 0;
  }

  slotOf(entry: Pointer): number {
    return this.slotting ? this.slotting.slotOf(keyEntry.key(this.#arena, entry, this.#key)) : 0;
  }

  #forget(hash: number): void {
    this.#found = NULL;
    this.hints?.delete(hash);
  }

  /** The next slot that has keys, or 0. */
  #slotAfter(slot: number): number {
    for (let next = slot + 1; next < this.#tables.length; next++) if (this.sizeOfSlot(next) > 0) return next;
    return 0;
  }
}
