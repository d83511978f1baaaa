import { DoubleText } from '../../protocol/double-text.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import type { Cut } from '../../structures/rank-tree/cut.ts';
import type { Cell } from '../cell.ts';
import { Digest } from '../digest.ts';
import { reserveForPack } from '../pack-memory.ts';
import { Value } from '../value.ts';
import type { ValueType } from '../value-type.ts';
import { TypeId } from '../value-type.ts';
import { ListpackMembers } from './listpack-members.ts';
import type { Cursor, Members } from './members.ts';
import { rdb, rewrite } from './serialization.ts';
import { TreeMembers, treeLength } from './tree-members.ts';

const LISTPACK = 0;
/** Clients know this encoding by the name of Redis's structure, the skiplist. */
const TREE = 1;

/** Whatever the settings say, a listpack's offsets must stay well within 32 bits. */
const MAX_LISTPACK_BYTES = 2 ** 30;
/** More than either encoding spends on a member beyond its bytes. */
const MEMBER_OVERHEAD_BYTES = 96;

export function sortedSetLength(arena: Arena, encoding: number, members: Pointer): number {
  return encoding === TREE ? treeLength(arena, members) : leanPack.count(arena, members) >> 1;
}

/** Members in order of score, then of their bytes. Ranks count from 0. */
export class SortedSetValue extends Value {
  declare readonly reads:
    | ('cursor' | 'find' | 'rankOf' | 'at' | 'countBefore' | 'forEach')
    | ('scan' | 'isSequential' | 'randomPlace' | 'forEachPlace' | 'atPlace' | 'suitsListpack')
    | 'addAllTo';
  readonly #small: ListpackMembers;
  readonly #large: TreeMembers;

  constructor(cell: Cell) {
    super(cell);
    this.#small = new ListpackMembers(cell);
    this.#large = new TreeMembers(cell);
  }

  get encoding(): string {
    return this.cell.encoding === LISTPACK ? 'listpack' : 'skiplist';
  }

  override get memberTable(): Pointer {
    return this.cell.encoding === TREE ? this.#large.table : NULL;
  }

  get length(): number {
    return this.members.length;
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  /** Whether reaching a random member takes a walk. */
  get isSequential(): boolean {
    return this.cell.encoding === LISTPACK;
  }

  /** The set's one cursor, wherever the last search left it. */
  get cursor(): Cursor {
    return this.members;
  }

  private get members(): Members {
    return this.cell.encoding === LISTPACK ? this.#small : this.#large;
  }

  find(member: Slice): Cursor | undefined {
    const members = this.members;
    return members.find(member) ? members : undefined;
  }

  /** Leaves the cursor at the member. */
  rankOf(member: Slice): number | undefined {
    const members = this.members;
    return members.find(member) ? members.rank() : undefined;
  }

  at(rank: number): Cursor {
    const members = this.members;
    members.seekRank(rank);
    return members;
  }

  /** How many members lie before a cut. Leaves the cursor just after them. */
  countBefore(cut: Cut): number {
    return this.members.seekCut(cut);
  }

  /** Visits every member in order. The set must not be changed or searched meanwhile. */
  forEach(visit: (member: Slice, score: number) => void): void {
    const cursor = this.at(0);
    for (let left = this.length; left > 0; left--, cursor.step(false)) visit(cursor.member(), cursor.score());
  }

  /** Visits some members and returns the next scan cursor; a walk starts and ends at 0. */
  scan(scanCursor: number, visit: (cursor: Cursor) => void): number {
    const members = this.members;
    return members.scan(scanCursor, () => visit(members));
  }

  // A place is a number that names one member until the set next changes.

  randomPlace(): number {
    const members = this.members;
    members.seekRandom();
    return members.place;
  }

  /** From the highest score down, which is how Redis lists a set that is drawn whole. */
  forEachPlace(visit: (place: number) => void): void {
    const members = this.members;
    members.seekRank(members.length - 1);
    for (let left = members.length; left > 0; left--, members.step(true)) visit(members.place);
  }

  atPlace(place: number): Cursor {
    const members = this.members;
    members.place = place;
    return members;
  }

  /** Adds a member that the set does not have. */
  add(member: Slice, score: number): void {
    if (this.cell.encoding === LISTPACK && !this.#listpackAdmits(member)) this.#becomeTree();
    this.members.insert(member, score);
  }

  /** Gives another score to the member that `find` has just found. */
  rescoreFound(member: Slice, score: number): void {
    this.members.rescore(member, score);
  }

  delete(member: Slice): boolean {
    const members = this.members;
    if (!members.find(member)) return false;
    members.remove();
    return true;
  }

  deleteRanks(start: number, count: number): void {
    if (count > 0) this.members.removeRanks(start, count);
  }

  /** Takes the encoding and the memory for this many members before they arrive. */
  expect(memberCount: number): void {
    const { encoding, store } = this.cell;
    if (encoding !== LISTPACK) return;
    if (memberCount > store.limits.zsetMaxListpackEntries) this.#becomeTree();
    else this.#reserveForListpack();
  }

  /** Whether the members are few and short enough for a listpack. */
  suitsListpack(): boolean {
    const { zsetMaxListpackEntries, zsetMaxListpackValue } = this.cell.store.limits;
    if (this.length > zsetMaxListpackEntries) return false;
    let longest = 0;
    this.forEach((member) => {
      longest = Math.max(longest, member.length);
    });
    return longest <= zsetMaxListpackValue;
  }

  /** Adds every member to another set, which has none of them. */
  addAllTo(target: SortedSetValue): void {
    this.forEach((member, score) => void target.add(member, score));
  }

  initialize(): void {
    this.cell.pointer = leanPack.create(this.cell.arena);
    this.cell.encoding = LISTPACK;
  }

  copyTo(target: SortedSetValue): void {
    if (this.cell.encoding === TREE) {
      target.#becomeTree();
      return this.addAllTo(target);
    }
    const copy = leanPack.duplicate(this.cell.arena, this.cell.pointer);
    target.dispose(1);
    target.cell.pointer = copy;
  }

  addTo(digest: Digest): void {
    const text = new DoubleText();
    this.forEach((member, score) => void digest.xor(new Digest().mix(member).mix(text.shortest(score))));
  }

  memoryBytes(samples: number): number {
    return this.members.memoryBytes(samples);
  }

  compact(): Walk | undefined {
    this.cell.relocate();
    return this.cell.encoding === TREE ? this.#compactTree() : undefined;
  }

  dispose(steps: number): boolean {
    return this.members.dispose(steps);
  }

  *#compactTree(): Walk {
    for (const walk = this.#large.compact(); this.cell.encoding === TREE && !walk.next().done; ) yield;
  }

  #reserveForListpack(): void {
    const { arena, pointer } = this.cell;
    reserveForPack(arena, leanPack.byteLength(arena, pointer), this.#small.length);
  }

  #listpackAdmits(member: Slice): boolean {
    const { arena, pointer, store } = this.cell;
    return (
      this.#small.length < store.limits.zsetMaxListpackEntries &&
      member.length <= store.limits.zsetMaxListpackValue &&
      leanPack.byteLength(arena, pointer) + member.length < MAX_LISTPACK_BYTES
    );
  }

  #becomeTree(): void {
    const { cell } = this;
    const { arena, pointer: pack } = cell;
    const small = this.#small;
    const { length } = small;
    arena.demand(leanPack.byteLength(arena, pack) + length * MEMBER_OVERHEAD_BYTES);
    // The cursor keeps its pack while the cell turns to the tree.
    small.seekRank(0);
    this.#large.initialize();
    cell.encoding = TREE;
    for (let i = 0; i < length; i++, small.step(false)) this.#large.insert(small.member(), small.score());
    arena.free(pack);
  }
}

export const SortedSetType: ValueType<SortedSetValue> = {
  id: TypeId.zset,
  name: 'zset',
  eventClass: 'z',
  open: (cell) => new SortedSetValue(cell),
  rdb,
  rewrite,
  toPlain(set, text) {
    const members: { member: string; score: number }[] = [];
    set.forEach((member, score) => void members.push({ member: text(member), score }));
    return members;
  },
};
