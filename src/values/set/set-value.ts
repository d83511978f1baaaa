import { parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import * as intset from '../../structures/packs/intset.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import type { Cell } from '../cell.ts';
import type { Digest } from '../digest.ts';
import type { EncodingLimits } from '../encoding-limits.ts';
import { reserveForPack } from '../pack-memory.ts';
import type { ReadOnly } from '../read-only.ts';
import { Value } from '../value.ts';
import type { ValueType } from '../value-type.ts';
import { TypeId } from '../value-type.ts';
import { IntsetEncoding } from './intset-encoding.ts';
import { ListpackEncoding } from './listpack-encoding.ts';
import { rdb, rewrite } from './serialization.ts';
import type { SetEncoding } from './set-encoding.ts';
import { TableEncoding } from './table-encoding.ts';

const INTSET = 0;
const LISTPACK = 1;
const TABLE = 2;

/** Whatever the settings say, a compact set stays well below the 2 GiB that an allocation can have. */
const MAX_COMPACT_BYTES = 2 ** 30;

export function setLength(arena: Arena, encoding: number, set: Pointer): number {
  if (encoding === TABLE) return hashTable.size(arena, set);
  return encoding === INTSET ? intset.count(arena, set) : leanPack.count(arena, set);
}

/** A set. A member that it hands out is borrowed until it is next asked for one, or changes. */
export class SetValue extends Value {
  declare readonly reads:
    | 'isIntset'
    | 'has'
    | 'forEach'
    | 'scan'
    | 'isSequential'
    | 'randomPlace'
    | 'forEachPlace'
    | 'memberAt';
  readonly #limits: EncodingLimits;
  readonly #table: TableEncoding;
  readonly #encodings: readonly SetEncoding[];
  readonly #member = new Slice();

  constructor(cell: Cell) {
    super(cell);
    const { store } = cell;
    this.#limits = store.limits;
    this.#table = new TableEncoding(store);
    this.#encodings = [new IntsetEncoding(store), new ListpackEncoding(store), this.#table];
  }

  get encoding(): string {
    return this.members.name;
  }

  override get memberTable(): Pointer {
    return this.cell.encoding === TABLE ? this.cell.pointer : NULL;
  }

  get length(): number {
    return this.members.count(this.cell.pointer);
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  get isIntset(): boolean {
    return this.cell.encoding === INTSET;
  }

  /** Whether reaching a random member takes a walk. */
  get isSequential(): boolean {
    return this.cell.encoding === LISTPACK;
  }

  private get members(): SetEncoding {
    return this.#encodings[this.cell.encoding];
  }

  has(member: Slice): boolean {
    return this.members.has(this.cell.pointer, member);
  }

  /** Returns whether the member is new. */
  add(member: Slice): boolean {
    const { cell } = this;
    if (cell.encoding === TABLE) return this.#table.insert(cell.pointer, member);
    if (this.has(member)) return false;
    this.#makeRoomFor(member);
    cell.pointer = this.members.add(cell.pointer, member);
    return true;
  }

  /** Returns whether the member was there. It may be borrowed from this set. */
  delete(member: Slice): boolean {
    const { cell } = this;
    const members = this.members;
    const lengthBefore = members.count(cell.pointer);
    cell.pointer = members.delete(cell.pointer, member);
    return members.count(cell.pointer) < lengthBefore;
  }

  /** Visits every member. The set must not change meanwhile. */
  forEach(visit: (member: Slice) => void): void {
    const members = this.members;
    const { pointer } = this.cell;
    members.forEachPlace(pointer, (place) => visit(members.read(pointer, place, this.#member)));
  }

  /** Visits some members and returns the next cursor, with SCAN's guarantees. A walk starts and ends at 0. */
  scan(cursor: number, visit: (member: Slice) => void): number {
    const { cell } = this;
    if (cell.encoding === TABLE)
      return hashTable.scan(cell.arena, cell.pointer, cursor, (entry) => visit(this.memberAt(entry)));
    this.forEach(visit);
    return 0;
  }

  // A place is a number that names one member until the set next changes.

  randomPlace(): number {
    return this.members.randomPlace(this.cell.pointer);
  }

  forEachPlace(visit: (place: number) => void): void {
    this.members.forEachPlace(this.cell.pointer, visit);
  }

  memberAt(place: number): Slice {
    return this.members.read(this.cell.pointer, place, this.#member);
  }

  // Encodings change at the same moments as in Redis, since they decide the order of replies.

  /** Takes the encoding and the memory ahead of `count` additions, of which `first` is the first. */
  expect(count: number, first: Slice): void {
    const { encoding } = this.cell;
    if (encoding === TABLE) return;
    if (count > 1) reserveForPack(this.cell.arena, this.memoryBytes(0), this.length);
    const fitsListpack = count <= this.#limits.setMaxListpackEntries;
    const fitsIntset = count <= this.#limits.setMaxIntsetEntries;
    if (encoding === LISTPACK || !this.isSpent) {
      if (!(encoding === INTSET ? fitsIntset : fitsListpack)) this.#convert(TABLE);
    } else if (!fitsIntset || parseInt64(first) === undefined) {
      this.#convert(fitsListpack ? LISTPACK : TABLE);
    }
  }

  /** Has an empty set keep members of `source` in the order in which they come, for as long as it is small. */
  expectMembersOf(source: ReadOnly<SetValue>): void {
    if (!source.isIntset) this.#convert(LISTPACK);
  }

  /** Makes an empty set a listpack. */
  expectListpack(): void {
    this.#convert(LISTPACK);
  }

  /** Goes back to an intset if the members allow it. */
  tryIntset(): void {
    if (this.cell.encoding === INTSET || this.length > this.#limits.setMaxIntsetEntries) return;
    if (this.#every((member) => parseInt64(member) !== undefined)) this.#convert(INTSET);
  }

  /** Goes back from a hash table to a listpack if the members allow it, and there is the memory. */
  tryListpack(): void {
    if (this.cell.encoding !== TABLE || !this.#suitsListpack(0)) return;
    if (this.cell.arena.reserve(this.memoryBytes(0) * 3)) this.#convert(LISTPACK);
  }

  initialize(): void {
    this.cell.encoding = INTSET;
    this.cell.pointer = this.members.create();
  }

  copyTo(target: SetValue): void {
    const { arena, encoding, pointer } = this.cell;
    if (encoding === TABLE) {
      target.#convert(TABLE);
      return this.forEach((member) => void target.add(member));
    }
    const copy = arena.duplicate(pointer, (encoding === INTSET ? intset : leanPack).byteLength(arena, pointer));
    target.dispose(Infinity);
    target.cell.encoding = encoding;
    target.cell.pointer = copy;
  }

  addTo(digest: Digest): void {
    this.forEach((member) => void digest.xor(member));
  }

  memoryBytes(samples: number): number {
    return this.members.memoryBytes(this.cell.pointer, samples);
  }

  compact(): Walk | undefined {
    this.cell.relocate();
    return this.cell.encoding === TABLE ? this.#compactTable() : undefined;
  }

  dispose(steps: number): boolean {
    return this.members.dispose(this.cell.pointer, steps);
  }

  *#compactTable(): Walk {
    const { cell } = this;
    const { arena } = cell;
    for (let cursor = 0; cell.encoding === TABLE; yield) {
      cursor = hashTable.compact(arena, cell.pointer, cursor, (entry) => arena.relocate(entry));
      if (cursor === 0) return;
    }
  }

  #makeRoomFor(member: Slice): void {
    const { arena, encoding, pointer } = this.cell;
    const { setMaxIntsetEntries, setMaxListpackEntries, setMaxListpackValue } = this.#limits;
    const isShort = member.length <= setMaxListpackValue;
    const hasBytes = arena.sizeOf(pointer) + member.length < MAX_COMPACT_BYTES;
    if (encoding === INTSET && parseInt64(member) === undefined)
      return this.#convert(isShort && hasBytes && this.#suitsListpack(1) ? LISTPACK : TABLE);
    const fits =
      encoding === INTSET ? this.length < setMaxIntsetEntries : isShort && this.length < setMaxListpackEntries;
    if (!(fits && hasBytes)) this.#convert(TABLE);
  }

  #suitsListpack(extraMembers: number): boolean {
    const { setMaxListpackEntries, setMaxListpackValue } = this.#limits;
    if (this.length + extraMembers > setMaxListpackEntries) return false;
    const maxBytes = Math.min(setMaxListpackValue, MAX_COMPACT_BYTES / this.length);
    return this.#every((member) => member.length <= maxBytes);
  }

  #every(test: (member: Slice) => boolean): boolean {
    let holds = true;
    this.forEach((member) => {
      holds &&= test(member);
    });
    return holds;
  }

  #convert(encoding: number): void {
    const members = this.#encodings[encoding];
    let converted = members.create();
    try {
      this.forEach((member) => {
        converted = members.add(converted, member);
      });
    } catch (error) {
      members.dispose(converted, Infinity);
      throw error;
    }
    this.dispose(Infinity);
    this.cell.encoding = encoding;
    this.cell.pointer = converted;
  }
}

export const SetType: ValueType<SetValue> = {
  id: TypeId.set,
  name: 'set',
  eventClass: 's',
  open: (cell) => new SetValue(cell),
  rdb,
  rewrite,
  toPlain(set, text) {
    const members: string[] = [];
    set.forEach((member) => void members.push(text(member)));
    return members.sort();
  },
};
