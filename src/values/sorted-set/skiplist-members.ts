import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import type { Cut } from '../../structures/cut.ts';
import * as hashTable from '../../structures/hash-table.ts';
import { HEAD_BYTES, OWNER_WORD, randomHeight, Skiplists } from '../../structures/skiplist.ts';
import * as nodes from '../../structures/skiplist-node.ts';
import type { Cell } from '../value.ts';
import type { Members } from './members.ts';

/** A large sorted set: a skiplist for the order, and a hash table that finds the same nodes by member. */
export class SkiplistMembers implements Members {
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #lists: Skiplists;
  #node = NULL;
  readonly #member = new Slice();

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
    this.#lists = new Skiplists(cell.arena);
  }

  get length(): number {
    return this.#lists.length(this.#cell.pointer);
  }

  get place(): number {
    return this.#node;
  }

  set place(place: number) {
    this.#node = place as Pointer;
  }

  private get table(): Pointer {
    return this.#arena.getPointer(this.#cell.pointer, OWNER_WORD);
  }

  /** Points the cell at a new, empty set. */
  initialize(): void {
    const head = this.#lists.create();
    this.#arena.setPointer(head, OWNER_WORD, hashTable.create(this.#arena, nodes.MEMBER_OFFSET));
    this.#cell.pointer = head;
  }

  member(): Slice {
    return nodes.member(this.#arena, this.#node, this.#member);
  }

  score(): number {
    return nodes.score(this.#arena, this.#node);
  }

  replyScore(reply: Reply): void {
    reply.double(this.score());
  }

  step(backwards: boolean): void {
    const arena = this.#arena;
    this.#node = backwards ? nodes.previous(arena, this.#node || this.#cell.pointer) : nodes.next(arena, this.#node, 0);
  }

  find(member: Slice): boolean {
    this.#node = hashTable.find(this.#arena, this.table, member, this.#cell.store.hasher.hash(member));
    return this.#node !== NULL;
  }

  seekRandom(): void {
    this.#node = hashTable.sample(this.#arena, this.table, this.#cell.store.random);
  }

  seekRank(rank: number): void {
    const head = this.#cell.pointer;
    if (rank === 0) {
      this.#node = nodes.next(this.#arena, head, 0);
    } else if (rank === this.length - 1) {
      this.#node = nodes.previous(this.#arena, head);
    } else {
      this.#lists.seekRank(head, rank);
      this.#node = this.#lists.found;
    }
  }

  seekCut(cut: Cut): number {
    const rank = this.#lists.seekCut(this.#cell.pointer, cut);
    this.#node = this.#lists.found;
    return rank;
  }

  rank(): number {
    return this.#lists.seekNode(this.#cell.pointer, this.#node);
  }

  insert(member: Slice, score: number): void {
    const { hasher, random } = this.#cell.store;
    const node = nodes.create(this.#arena, randomHeight(random), score, member);
    hashTable.add(this.#arena, this.table, node, hasher.hash(member));
    this.#lists.insert(this.#cell.pointer, node);
  }

  rescore(_member: Slice, score: number): void {
    this.#lists.rescore(this.#cell.pointer, this.#node, score);
  }

  remove(): void {
    this.#lists.seekNode(this.#cell.pointer, this.#node);
    this.#removeFound();
  }

  removeRanks(start: number, count: number): void {
    this.#lists.seekRank(this.#cell.pointer, start);
    for (let i = 0; i < count; i++) this.#removeFound();
  }

  scan(scanCursor: number, visit: () => void): number {
    return hashTable.scan(this.#arena, this.table, scanCursor, (node) => {
      this.#node = node;
      visit();
    });
  }

  memoryBytes(samples: number): number {
    const arena = this.#arena;
    const { length } = this;
    const sampled = Math.min(samples || length, length);
    let nodeBytes = 0;
    this.seekRank(0);
    for (let i = 0; i < sampled; i++, this.step(false))
      nodeBytes += arena.sizeOf(nodes.allocationOf(arena, this.#node));
    return HEAD_BYTES + hashTable.overheadBytes(arena, this.table) + Math.round((nodeBytes * length) / (sampled || 1));
  }

  /** Relocates the nodes of one bucket, and returns the next cursor. A walk starts and ends at 0. */
  compact(cursor: number): number {
    const head = this.#lists.relocateHead(this.#cell.pointer);
    this.#cell.pointer = head;
    const table = this.#arena.relocateAt(head, OWNER_WORD);
    return hashTable.compact(this.#arena, table, cursor, (node) => this.#lists.relocateNode(head, node));
  }

  dispose(steps: number): boolean {
    if (!hashTable.dispose(this.#arena, this.table, steps, this.#freeNode)) return false;
    this.#lists.free(this.#cell.pointer);
    return true;
  }

  #removeFound(): void {
    this.#node = this.#lists.unlinkFound(this.#cell.pointer);
    hashTable.remove(this.#arena, this.table, this.#node, this.#cell.store.hasher.hash(this.member()));
    this.#freeNode(this.#node);
  }

  readonly #freeNode = (node: Pointer): void => this.#arena.free(nodes.allocationOf(this.#arena, node));
}
