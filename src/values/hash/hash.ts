import type { Args } from '../../protocol/args.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { OutOfMemoryError } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as fieldEntry from '../../structures/entries/field-entry.ts';
import * as timedHash from '../../structures/entries/timed-hash.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import type { Cell } from '../cell.ts';
import { Digest } from '../digest.ts';
import { reserveForPack } from '../pack-memory.ts';
import { Value } from '../value.ts';
import type { ValueType } from '../value-type.ts';
import { TypeId } from '../value-type.ts';
import { contentsOf, type FieldVisitor, type HashEncoding, isTimed, setContents, TABLE, TIMED } from './encoding.ts';
import { firstExpiryOf } from './first-expiry.ts';
import { ListpackEncoding } from './listpack-encoding.ts';
import { rdb, rewrite } from './serialization.ts';
import { TableEncoding } from './table-encoding.ts';

const ENCODING_NAMES = ['listpack', 'hashtable', 'listpackex', 'hashtable'];
/** Whatever the settings allow, a listpack stops here. */
const MAX_LISTPACK_BYTES = 2 ** 30;
const MAX_SPARE_BYTES = 64 * 1024;
/** More than a field's first TTL takes, when its entry has to move. */
const BYTES_PER_TTL = 288;
/** More than a table spends on one field beyond what it took in a listpack. */
const TABLE_BYTES_PER_FIELD = 96;

/**
 * A hash. It stores its fields' TTLs but reads no clock: a field past its time is here like any other,
 * until the keyspace's `FieldExpiry` deletes it. Slices that it hands out are valid until it is next used.
 */
export class Hash extends Value {
  declare readonly reads:
    | ('get' | 'expiryOf' | 'firstExpiryMs' | 'firstToExpire' | 'scan' | 'forEach')
    | ('isSequential' | 'randomPlace' | 'forEachPlace' | 'fieldAt' | 'valueAt');
  readonly #listpack: ListpackEncoding;
  readonly #table: TableEncoding;
  readonly #digits = new Slice();

  constructor(cell: Cell) {
    super(cell);
    this.#listpack = new ListpackEncoding(cell);
    this.#table = new TableEncoding(cell);
  }

  get encoding(): string {
    return ENCODING_NAMES[this.cell.encoding];
  }

  override get memberTable(): Pointer {
    return this.cell.encoding & TABLE ? contentsOf(this.cell) : NULL;
  }

  get length(): number {
    return this.fields.length;
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  /** When the first field expires, in Unix milliseconds, if any has a TTL. */
  get firstExpiryMs(): number | undefined {
    return firstExpiryOf(this.cell.arena, this.cell.entry);
  }

  private get isTable(): boolean {
    return (this.cell.encoding & TABLE) !== 0;
  }

  private get fields(): HashEncoding {
    return this.isTable ? this.#table : this.#listpack;
  }

  get(field: Slice): Slice | undefined {
    return this.fields.get(field);
  }

  /** Returns whether the field is new. Neither slice may be borrowed from this hash. */
  set(field: Slice, value: Slice, keepTtl = false): boolean {
    if (this.isTable) return this.#table.set(field, value, keepTtl);
    if (!this.#fitsListpack(field, value) && this.#becomeTable(field.length + value.length))
      return this.#table.set(field, value, keepTtl);
    const isNew = this.#listpack.set(field, value, keepTtl);
    if (this.#listpack.length > this.cell.store.limits.hashMaxListpackEntries) this.#becomeTable(0);
    return isNew;
  }

  /** Takes the encoding and the memory for this many fields before they arrive, and for an element of this length. */
  expect(fieldCount: number, elementBytes = 0): void {
    if (fieldCount > 1) this.#reserveForListpack();
    const { hashMaxListpackEntries, hashMaxListpackValue } = this.cell.store.limits;
    if ((fieldCount > hashMaxListpackEntries || elementBytes > hashMaxListpackValue) && !this.isTable)
      this.#becomeTable(0);
  }

  /** Sets the pairs of fields and values from `first` on, and returns how many fields are new. */
  setAll(pairs: Args, first: number, end = pairs.count, keepTtl = false): number {
    const pairCount = (end - first) >> 1;
    this.expect(pairCount);
    if (pairCount === 1) return this.set(pairs.at(first), pairs.at(first + 1), keepTtl) ? 1 : 0;
    // A new hash takes one allocation for all of its fields, instead of moving with each.
    const isBuilding = !this.isTable && this.isSpent;
    if (isBuilding) this.#listpack.fit(Math.min(pairs.byteLength + pairs.count * 2, MAX_SPARE_BYTES));
    let added = 0;
    for (let i = first; i < end; i += 2) if (this.set(pairs.at(i), pairs.at(i + 1), keepTtl)) added++;
    if (isBuilding && !this.isTable) this.#listpack.fit(0);
    return added;
  }

  /** Sets a counter, which keeps its TTL. */
  setInteger(field: Slice, value: Int64): void {
    this.set(field, this.#digits.pointAtInteger(value), true);
  }

  /** Returns whether the field existed. */
  delete(field: Slice): boolean {
    return this.fields.delete(field);
  }

  /** When a field expires, in Unix milliseconds, if it exists and has a TTL. */
  expiryOf(field: Slice): number | undefined {
    return isTimed(this.cell) ? this.fields.expiryOf(field) : undefined;
  }

  /** Gives an existing field a TTL. */
  setExpiry(field: Slice, expiresAtMs: number): void {
    if (!isTimed(this.cell)) this.allowTtls();
    // A listpack reads 0 as no TTL, and a millisecond later is just as long past.
    this.fields.setExpiry(field, Math.max(expiresAtMs, 1));
  }

  /** Returns whether the field had a TTL. */
  clearExpiry(field: Slice): boolean {
    if (this.expiryOf(field) === undefined) return false;
    this.fields.setExpiry(field, undefined);
    return true;
  }

  /** Takes the encoding that TTLs need, for good as in Redis, and reserves the memory for so many of them. */
  allowTtls(fieldCount = 0): void {
    const { cell } = this;
    cell.arena.demand(fieldCount * BYTES_PER_TTL, BYTES_PER_TTL);
    this.#reserveForListpack();
    if (isTimed(cell)) return;
    if (!this.isTable) this.#listpack.addExpiryTimes();
    cell.pointer = timedHash.create(cell.arena, cell.pointer);
    cell.encoding |= TIMED;
  }

  /** The field that `firstExpiryMs` speaks of. */
  firstToExpire(): Slice {
    return this.fields.firstToExpire();
  }

  /** Visits some fields, all of a small hash, and returns the next cursor. A walk starts and ends at 0. */
  scan(cursor: number, visit: FieldVisitor): number {
    return this.fields.scan(cursor, visit);
  }

  forEach(visit: FieldVisitor): void {
    for (let cursor = this.scan(0, visit); cursor !== 0; ) cursor = this.scan(cursor, visit);
  }

  // A place names a field until the hash changes.

  /** Whether finding a random place takes a walk. */
  get isSequential(): boolean {
    return !this.isTable;
  }

  randomPlace(): number {
    return this.fields.randomPlace();
  }

  forEachPlace(visit: (place: number) => void): void {
    this.fields.forEachPlace(visit);
  }

  fieldAt(place: number): Slice {
    return this.fields.fieldAt(place);
  }

  valueAt(place: number): Slice {
    return this.fields.valueAt(place);
  }

  initialize(): void {
    this.cell.encoding = 0;
    this.cell.pointer = leanPack.create(this.cell.arena);
  }

  copyTo(target: Hash): void {
    const { arena } = this.cell;
    if (isTimed(this.cell)) target.allowTtls();
    if (this.isTable) {
      if (!target.#becomeTable(0)) throw new OutOfMemoryError();
      this.forEach(target.#addToTable);
      return;
    }
    const twin = leanPack.duplicate(arena, contentsOf(this.cell));
    arena.free(contentsOf(target.cell));
    setContents(target.cell, twin);
  }

  addTo(digest: Digest): void {
    this.forEach((field, value, expiresAtMs) => {
      const pair = new Digest().mix(field).mix(value);
      digest.xor(expiresAtMs === undefined ? pair : pair.xor('!!hexpire!!'));
    });
  }

  memoryBytes(samples: number): number {
    const { cell } = this;
    return this.fields.memoryBytes(samples) + (isTimed(cell) ? cell.arena.sizeOf(cell.pointer) : 0);
  }

  /** The header of a hash with TTLs is moved by the index that points at it. */
  compact(): Walk | undefined {
    const { cell } = this;
    setContents(cell, cell.arena.relocate(contentsOf(cell)));
    return this.isTable ? this.#compactTable() : undefined;
  }

  dispose(steps: number): boolean {
    if (!this.fields.dispose(steps)) return false;
    if (isTimed(this.cell)) this.cell.arena.free(this.cell.pointer);
    return true;
  }

  *#compactTable(): Walk {
    for (const walk = this.#table.compact(); this.isTable && !walk.next().done; ) yield;
  }

  #reserveForListpack(): void {
    if (!this.isTable) reserveForPack(this.cell.arena, this.#listpack.byteLength, this.length);
  }

  #fitsListpack(field: Slice, value: Slice): boolean {
    const maxBytes = this.cell.store.limits.hashMaxListpackValue;
    if (field.length > maxBytes || value.length > maxBytes) return false;
    return this.#listpack.byteLength + field.length + value.length <= MAX_LISTPACK_BYTES;
  }

  /** A conversion must not fail halfway. Without memory for it and `nextBytes`, it waits for a later write. */
  #becomeTable(nextBytes: number): boolean {
    const { cell } = this;
    const { arena } = cell;
    if (!arena.reserve(this.#listpack.byteLength * 2 + this.length * TABLE_BYTES_PER_FIELD + nextBytes)) return false;
    this.#listpack.drain(() => {
      setContents(cell, hashTable.create(arena, fieldEntry.KEY_OFFSET_BYTES));
      cell.encoding |= TABLE;
    }, this.#addToTable);
    return true;
  }

  readonly #addToTable: FieldVisitor = (field, value, expiresAtMs) => {
    this.#table.set(field, value, false);
    if (expiresAtMs !== undefined) this.#table.setExpiry(field, expiresAtMs);
  };
}

export const HashType: ValueType<Hash> = {
  id: TypeId.hash,
  name: 'hash',
  eventClass: 'h',
  open: (cell) => new Hash(cell),
  rdb,
  rewrite,
  toPlain(hash, text, hides) {
    const fields: [string, string][] = [];
    hash.forEach((field, value, expiresAtMs) => {
      if (!hides(expiresAtMs)) fields.push([text(field), text(value)]);
    });
    return Object.fromEntries(fields.sort(([a], [b]) => (a < b ? -1 : 1)));
  },
};
