import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as fieldEntry from '../../structures/entries/field-entry.ts';
import * as timedHash from '../../structures/entries/timed-hash.ts';
import * as expiryHeap from '../../structures/expiry/expiry-heap.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import type { Hasher } from '../../structures/hash-table/hasher.ts';
import type { Cell } from '../cell.ts';
import { tableBytes } from '../table-bytes.ts';
import { contentsOf, type FieldVisitor, type HashEncoding, isTimed } from './encoding.ts';

/** A big hash: a table of field entries, and a heap of those that have a TTL. */
export class TableEncoding implements HashEncoding {
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #hasher: Hasher;
  readonly #field = new Slice();
  readonly #value = new Slice();

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
    this.#hasher = cell.store.hasher;
  }

  get length(): number {
    return hashTable.size(this.#arena, contentsOf(this.#cell));
  }

  private get heap(): Pointer {
    return isTimed(this.#cell) ? timedHash.heap(this.#arena, this.#cell.pointer) : NULL;
  }

  private set heap(heap: Pointer) {
    timedHash.setHeap(this.#arena, this.#cell.pointer, heap);
  }

  get(field: Slice): Slice | undefined {
    const entry = this.#find(field, this.#hasher.hash(field));
    return entry === NULL ? undefined : fieldEntry.value(this.#arena, entry, this.#value);
  }

  set(field: Slice, value: Slice, keepTtl: boolean): boolean {
    const arena = this.#arena;
    const hash = this.#hasher.hash(field);
    const entry = this.#find(field, hash);
    if (entry === NULL) {
      hashTable.add(arena, contentsOf(this.#cell), fieldEntry.create(arena, field, value), hash);
      return true;
    }
    if (!isTimed(this.#cell)) {
      this.#follow(entry, fieldEntry.withValue(arena, entry, field, value), hash);
      return false;
    }
    const keptMs = keepTtl ? expiryHeap.timeOf(arena, this.heap, entry) : undefined;
    this.#unschedule(entry);
    const changed = this.#follow(entry, fieldEntry.withValue(arena, entry, field, value), hash);
    if (keptMs !== undefined) this.#schedule(changed, hash, keptMs);
    return false;
  }

  delete(field: Slice): boolean {
    const hash = this.#hasher.hash(field);
    const entry = this.#find(field, hash);
    if (entry === NULL) return false;
    this.#unschedule(entry);
    hashTable.remove(this.#arena, contentsOf(this.#cell), entry, hash);
    this.#arena.free(entry);
    return true;
  }

  expiryOf(field: Slice): number | undefined {
    const entry = this.#find(field, this.#hasher.hash(field));
    return entry === NULL ? undefined : expiryHeap.timeOf(this.#arena, this.heap, entry);
  }

  setExpiry(field: Slice, expiresAtMs: number | undefined): void {
    const hash = this.#hasher.hash(field);
    const entry = this.#find(field, hash);
    if (expiresAtMs === undefined) this.#unschedule(entry);
    else this.#schedule(entry, hash, expiresAtMs);
  }

  firstToExpire(): Slice {
    return this.fieldAt(expiryHeap.firstItem(this.#arena, this.heap));
  }

  scan(cursor: number, visit: FieldVisitor): number {
    return hashTable.scan(this.#arena, contentsOf(this.#cell), cursor | 0, (entry) =>
      visit(this.fieldAt(entry), this.valueAt(entry), expiryHeap.timeOf(this.#arena, this.heap, entry)),
    );
  }

  randomPlace(): Pointer {
    return hashTable.sample(this.#arena, contentsOf(this.#cell), this.#cell.store.random);
  }

  forEachPlace(visit: (place: Pointer) => void): void {
    hashTable.forEach(this.#arena, contentsOf(this.#cell), visit);
  }

  fieldAt(place: Pointer): Slice {
    return fieldEntry.field(this.#arena, place, this.#field);
  }

  valueAt(place: Pointer): Slice {
    return fieldEntry.value(this.#arena, place, this.#value);
  }

  memoryBytes(samples: number): number {
    const arena = this.#arena;
    return tableBytes(arena, contentsOf(this.#cell), samples) + expiryHeap.overheadBytes(arena, this.heap);
  }

  *compact(): Walk {
    const arena = this.#arena;
    const relocate = (entry: Pointer): Pointer => expiryHeap.relocateItem(arena, this.heap, entry);
    let cursor = 0;
    do {
      cursor = hashTable.compact(arena, contentsOf(this.#cell), cursor, relocate);
      yield;
    } while (cursor !== 0);
    if (this.heap !== NULL) this.heap = arena.relocate(this.heap);
    for (let segment = 0; expiryHeap.relocateSegment(arena, this.heap, segment); segment++) yield;
  }

  dispose(steps: number): boolean {
    const arena = this.#arena;
    if (this.heap !== NULL) this.heap = expiryHeap.dispose(arena, this.heap, steps);
    return this.heap === NULL && hashTable.dispose(arena, contentsOf(this.#cell), steps, (entry) => arena.free(entry));
  }

  #find(field: Slice, hash: number): Pointer {
    return hashTable.find(this.#arena, contentsOf(this.#cell), field, hash);
  }

  /** Points the table at an entry that may have moved. */
  #follow(oldEntry: Pointer, newEntry: Pointer, hash: number): Pointer {
    if (newEntry !== oldEntry) hashTable.replace(this.#arena, contentsOf(this.#cell), oldEntry, newEntry, hash);
    return newEntry;
  }

  #schedule(entry: Pointer, hash: number, expiresAtMs: number): void {
    const slotted = this.#follow(entry, fieldEntry.withSlot(this.#arena, entry), hash);
    this.heap = expiryHeap.set(this.#arena, this.heap, slotted, expiresAtMs);
  }

  #unschedule(entry: Pointer): void {
    if (this.heap !== NULL) this.heap = expiryHeap.remove(this.#arena, this.heap, entry);
  }
}
