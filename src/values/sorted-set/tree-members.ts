import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as scoredEntry from '../../structures/entries/scored-entry.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import type { Cut } from '../../structures/rank-tree/cut.ts';
import { CAPACITY, LEAF_BYTES, TREE } from '../../structures/rank-tree/nodes.ts';
import { TreeEditor } from '../../structures/rank-tree/tree-editor.ts';
import { TreePath } from '../../structures/rank-tree/tree-path.ts';
import type { Cell } from '../cell.ts';
import { tableBytes } from '../table-bytes.ts';
import type { Members } from './members.ts';

/** About how many members there are for each node of a tree. */
const MEMBERS_PER_NODE = (CAPACITY * 2) / 3;

export function treeLength(arena: Arena, tree: Pointer): number {
  return arena.getInt(tree, TREE.length);
}

/** A large sorted set: a rank tree for the order, and a hash table that finds the same entries by member. */
export class TreeMembers implements Members {
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #path: TreePath;
  readonly #editor: TreeEditor;
  /** The cursor's entry, or NULL if it is the path's: a walk that reads only scores then stays in the leaves. */
  #entry = NULL;
  readonly #member = new Slice();

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
    this.#path = new TreePath(cell.arena);
    this.#editor = new TreeEditor(cell.arena, this.#path);
  }

  get length(): number {
    return treeLength(this.#arena, this.#cell.pointer);
  }

  get place(): Pointer {
    return this.#entry === NULL ? this.#path.entry : this.#entry;
  }

  set place(entry: Pointer) {
    this.#entry = (entry | 0) as Pointer;
  }

  get table(): Pointer {
    return this.#arena.getPointer(this.#cell.pointer, TREE.owner);
  }

  /** Points the cell at a new, empty set. */
  initialize(): void {
    const tree = this.#editor.create();
    this.#arena.setPointer(tree, TREE.owner, hashTable.create(this.#arena, scoredEntry.KEY_OFFSET_BYTES));
    this.#cell.pointer = tree;
  }

  member(): Slice {
    return scoredEntry.member(this.#arena, this.place, this.#member);
  }

  score(): number {
    return this.#entry === NULL ? this.#path.score : scoredEntry.score(this.#arena, this.#entry);
  }

  replyScore(reply: Reply): void {
    reply.double(this.score());
  }

  step(backwards: boolean): void {
    this.#entry = NULL;
    this.#path.step(backwards ? -1 : 1);
  }

  find(member: Slice): boolean {
    this.#entry = hashTable.find(this.#arena, this.table, member, this.#cell.store.hasher.hash(member));
    return this.#entry !== NULL;
  }

  seekRandom(): void {
    this.#entry = hashTable.sample(this.#arena, this.table, this.#cell.store.random);
  }

  seekRank(rank: number): void {
    this.#entry = NULL;
    this.#path.seekRank(this.#cell.pointer, rank);
  }

  seekCut(cut: Cut): number {
    this.#entry = NULL;
    this.#path.seekCut(this.#cell.pointer, cut);
    return this.#path.rank;
  }

  rank(): number {
    this.#path.seekEntry(this.#cell.pointer, this.#entry);
    return this.#path.rank;
  }

  insert(member: Slice, score: number): void {
    const entry = scoredEntry.create(this.#arena, member, score);
    hashTable.add(this.#arena, this.table, entry, this.#cell.store.hasher.hash(member));
    this.#editor.insert(this.#cell.pointer, entry);
  }

  rescore(_member: Slice, score: number): void {
    this.#unlinkFound();
    scoredEntry.setScore(this.#arena, this.#entry, score);
    this.#editor.insert(this.#cell.pointer, this.#entry);
  }

  remove(): void {
    this.#unlinkFound();
    this.#release(this.#entry);
  }

  removeRanks(start: number, count: number): void {
    this.#editor.removeRanks(this.#cell.pointer, start, count, this.#release);
  }

  scan(scanCursor: number, visit: () => void): number {
    return hashTable.scan(this.#arena, this.table, scanCursor, (entry) => {
      this.#entry = entry;
      visit();
    });
  }

  memoryBytes(samples: number): number {
    const nodeBytes = Math.ceil(this.length / MEMBERS_PER_NODE) * LEAF_BYTES;
    return TREE.bytes + nodeBytes + tableBytes(this.#arena, this.table, samples);
  }

  /** The cell may hold another set after each step. */
  *compact(): Walk {
    const arena = this.#arena;
    const cell = this.#cell;
    const relocate = (entry: Pointer): Pointer => this.#editor.relocateEntry(cell.pointer, entry);
    let cursor = 0;
    do {
      cursor = hashTable.compact(arena, arena.relocateAt(cell.pointer, TREE.owner), cursor, relocate);
      yield;
    } while (cursor !== 0);
    for (let rank = 0; rank < this.length; yield) rank = this.#editor.relocateNodes(cell.pointer, rank);
  }

  dispose(steps: number): boolean {
    const arena = this.#arena;
    const tree = this.#cell.pointer;
    if (this.table !== NULL && !hashTable.dispose(arena, this.table, steps, (entry) => arena.free(entry))) return false;
    arena.setPointer(tree, TREE.owner, NULL);
    return this.#editor.dispose(tree, steps);
  }

  #unlinkFound(): void {
    this.#path.seekEntry(this.#cell.pointer, this.#entry);
    this.#editor.remove(1);
  }

  readonly #release = (entry: Pointer): void => {
    const hash = this.#cell.store.hasher.hash(scoredEntry.member(this.#arena, entry, this.#member));
    hashTable.remove(this.#arena, this.table, entry, hash);
    this.#arena.free(entry);
  };
}
