import type { Args } from '../../protocol/args.ts';
import { EMPTY_BLOCK } from '../../protocol/block.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { addDelta, deltaFrom } from '../../protocol/uint64.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../arena/pointer.ts';
import type { Position } from '../packs/listpack.ts';
import * as listpack from '../packs/listpack.ts';
import { type Element, integerAt, readAt, sizeAt, sizeBefore } from '../packs/listpack-element.ts';
import { NODE, type StreamLayout } from './layout.ts';
import { StreamId } from './stream-id.ts';

// The elements of a node's listpack, as Redis keeps them: a master entry, then the entries.
//
//     master entry:  | live entries | deleted entries | field count | fields | 0 |
//     entry:         | flags | ms delta | sequence delta | field count | field, value, ... | element count |
//     or, with the master's fields:
//                    | flags | ms delta | sequence delta | values | element count |
//
// Deltas count from the master ID. The element count leaves itself out, and leads back to the flags.

export const DELETED = 1;
export const SAME_FIELDS = 2;
const LIVE_COUNT_AT = listpack.HEADER_BYTES;
const KEPT_ELEMENTS = 32;

/** One node of a stream at a time, and a place among its entries, deleted ones included. */
export class StreamNode {
  record: Pointer = NULL;
  masterId = StreamId.MIN;
  liveCount = 0;
  deletedCount = 0;
  /** Of the current entry. */
  fieldCount = 0;
  readonly #layout: StreamLayout;
  readonly #arena: Arena;
  #listpack: Pointer = NULL;
  #block = EMPTY_BLOCK;
  /** Where the listpack starts in its block. All other places count from there. */
  #base = 0;
  #masterFieldCount = 0;
  #masterFields = 0;
  #entry = 0;
  #flags = 0;
  #msDelta: Int64 = 0;
  #sequenceDelta: Int64 = 0;
  /** The current entry's first field or value, and its element count. */
  #contents = 0;
  #trailer = 0;
  /** Where reading goes on, in the entry and in the master's fields. */
  #at = 0;
  #fieldAt = 0;
  readonly #text = new Slice();
  readonly #elements: Element[] = [];

  constructor(layout: StreamLayout) {
    this.#layout = layout;
    this.#arena = layout.arena;
  }

  get byteLength(): number {
    return this.#block.view.getInt32(this.#base, true);
  }

  get id(): StreamId {
    const { ms, sequence } = this.masterId;
    return new StreamId(addDelta(ms, this.#msDelta), addDelta(sequence, this.#sequenceDelta));
  }

  get isDeleted(): boolean {
    return (this.#flags & DELETED) !== 0;
  }

  open(record: Pointer): this {
    this.record = record;
    this.masterId = this.#layout.idOf(this.#layout.nodes, record);
    this.#view(this.#layout.listpackOf(record));
    this.#at = LIVE_COUNT_AT;
    this.liveCount = this.#takeInteger() as number;
    this.deletedCount = this.#takeInteger() as number;
    this.#masterFieldCount = this.#takeInteger() as number;
    this.#masterFields = this.#at;
    return this;
  }

  /** Gives a new record a master entry with the fields among the arguments, and opens it. */
  create(record: Pointer, args: Args, firstField: number): this {
    let count = this.#stage(0, 0, (args.count - firstField) / 2);
    for (let i = firstField; i < args.count; i += 2) this.#elements[count++] = args.at(i);
    this.#elements[count++] = 0;
    this.record = record;
    this.#view(listpack.create(this.#arena));
    this.#layout.setListpack(record, this.#listpack);
    this.#appendStaged(count);
    return this.open(record);
  }

  append(id: StreamId, args: Args, firstField: number): void {
    const elements = this.#elements;
    const isSame = this.#hasMasterFields(args, firstField);
    const { ms, sequence } = this.masterId;
    let count = this.#stage(isSame ? SAME_FIELDS : 0, deltaFrom(ms, id.ms), deltaFrom(sequence, id.sequence));
    if (!isSame) elements[count++] = (args.count - firstField) / 2;
    const step = isSame ? 2 : 1;
    for (let i = firstField + step - 1; i < args.count; i += step) elements[count++] = args.at(i);
    elements[count] = count;
    this.#appendStaged(count + 1);
    this.#replace(LIVE_COUNT_AT, ++this.liveCount);
  }

  /** Fits the node's allocation to its contents and so many more bytes. */
  fit(spareBytes: number): void {
    this.#keep(listpack.fit(this.#arena, this.#listpack, spareBytes));
  }

  // Each move returns whether there is such an entry.

  toFirst(): boolean {
    return this.#enter(this.#skip(this.#masterFields, this.#masterFieldCount + 1));
  }

  /** Goes to the first entry that is not before an ID. */
  toFirstFrom(id: StreamId): boolean {
    // Readers mostly go on where they stopped. Entries never move in relation to the master's fields.
    const bookmark = this.#arena.getInt(this.record, NODE.bookmark);
    const resumes = bookmark !== 0 && this.#enter(this.#masterFields + bookmark) && this.id.compare(id) <= 0;
    if (!resumes && !this.toFirst()) return false;
    let before = this.#entry;
    let isOnEntry = true;
    for (; isOnEntry && this.id.compare(id) < 0; isOnEntry = this.toNext()) before = this.#entry;
    this.#arena.setInt(this.record, NODE.bookmark, before - this.#masterFields);
    return isOnEntry;
  }

  toLast(): boolean {
    return this.#enterFromTrailer(this.#before(this.byteLength - 1));
  }

  toNext(): boolean {
    return this.#enter(this.#skip(this.#trailer, 1));
  }

  toPrevious(): boolean {
    return this.#enterFromTrailer(this.#before(this.#entry));
  }

  /** Call `takeField` and `takeValue` in turn, `fieldCount` times. Each result is valid until the next. */
  takeField(): Slice {
    if ((this.#flags & SAME_FIELDS) === 0) return this.takeValue();
    const field = readAt(this.#block, this.#base + this.#fieldAt, this.#text);
    this.#fieldAt = this.#skip(this.#fieldAt, 1);
    return field;
  }

  takeValue(): Slice {
    const value = readAt(this.#block, this.#base + this.#contents, this.#text);
    this.#contents = this.#skip(this.#contents, 1);
    return value;
  }

  /** Makes the current entry a tombstone. Call `saveCounts` after the last one. */
  markDeleted(): void {
    this.#flags |= DELETED;
    this.#replace(this.#entry, this.#flags);
    this.liveCount--;
    this.deletedCount++;
  }

  /** The entries may move, so the node must be opened again. */
  saveCounts(): void {
    this.#replace(LIVE_COUNT_AT, this.liveCount);
    this.#replace(this.#skip(LIVE_COUNT_AT, 1), this.deletedCount);
  }

  #enter(entry: number): boolean {
    if (entry === this.byteLength - 1) return false;
    this.#entry = entry;
    this.#at = entry;
    this.#flags = this.#takeInteger() as number;
    this.#msDelta = this.#takeInteger();
    this.#sequenceDelta = this.#takeInteger();
    const isSame = (this.#flags & SAME_FIELDS) !== 0;
    this.fieldCount = isSame ? this.#masterFieldCount : (this.#takeInteger() as number);
    this.#contents = this.#at;
    this.#fieldAt = this.#masterFields;
    this.#trailer = this.#skip(this.#at, isSame ? this.fieldCount : this.fieldCount * 2);
    return true;
  }

  #enterFromTrailer(trailer: number): boolean {
    const count = integerAt(this.#block, this.#base + trailer) as number;
    let at = trailer;
    for (let i = 0; i < count; i++) at = this.#before(at);
    return count > 0 && this.#enter(at);
  }

  #hasMasterFields(args: Args, firstField: number): boolean {
    if (args.count - firstField !== this.#masterFieldCount * 2) return false;
    for (let i = firstField, at = this.#masterFields; i < args.count; i += 2, at = this.#skip(at, 1)) {
      if (!readAt(this.#block, this.#base + at, this.#text).equals(args.at(i))) return false;
    }
    return true;
  }

  #takeInteger(): Int64 {
    const value = integerAt(this.#block, this.#base + this.#at);
    this.#at += sizeAt(this.#block, this.#base + this.#at);
    return value;
  }

  #skip(from: number, count: number): number {
    let at = from;
    for (let i = 0; i < count; i++) at += sizeAt(this.#block, this.#base + at);
    return at;
  }

  #before(at: number): number {
    return at - sizeBefore(this.#block, this.#base + at);
  }

  /** Starts the elements to append with three integers. */
  #stage(first: Int64, second: Int64, third: Int64): number {
    this.#elements[0] = first;
    this.#elements[1] = second;
    this.#elements[2] = third;
    return 3;
  }

  #appendStaged(count: number): void {
    this.#keep(listpack.appendAll(this.#arena, this.#listpack, this.#elements, count));
    if (count > KEPT_ELEMENTS) this.#elements.length = 0;
  }

  #replace(position: number, value: number): void {
    this.#keep(listpack.replace(this.#arena, this.#listpack, position as Position, value));
  }

  #keep(changed: Pointer): void {
    if (changed === this.#listpack) return;
    this.#view(changed);
    this.#layout.setListpack(this.record, changed);
  }

  #view(packed: Pointer): void {
    this.#listpack = packed;
    this.#block = this.#arena.block(packed);
    this.#base = byteOffset(packed);
  }
}
