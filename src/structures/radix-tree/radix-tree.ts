import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { advance, byteOffset, NULL, type Pointer, wordOffset } from '../arena/pointer.ts';
import { packedSize, readPacked, writePacked } from '../strings/packed-string.ts';
import {
  BRANCHES,
  CHILDREN,
  DEPTH,
  firstDifference,
  LABEL,
  LINK_BYTES,
  linkAt,
  NOWHERE,
  RECORDS,
  rankIn,
  symbolAt,
  TARGET,
  TO_BRANCH,
} from './radix-layout.ts';

export const TREE_BYTES = 16;

export const FORWARD = 1;
export const BACKWARD = -1;
export type Direction = typeof FORWARD | typeof BACKWARD;

/** Works on any tree whose records have `fieldBytes` before their key. */
export class RadixTree {
  readonly #arena: Arena;
  readonly #fieldBytes: number;
  readonly #ownKey = new Slice();
  readonly #nearKey = new Slice();

  constructor(arena: Arena, fieldBytes: number) {
    this.#arena = arena;
    this.#fieldBytes = fieldBytes;
  }

  size(tree: Pointer): number {
    return this.#arena.getInt(tree, RECORDS);
  }

  branchCount(tree: Pointer): number {
    return this.#arena.getInt(tree, BRANCHES);
  }

  /** About what the branches take. */
  overheadBytes(tree: Pointer): number {
    return (this.size(tree) + 2 * this.branchCount(tree)) * LINK_BYTES;
  }

  /** Valid until the next call. */
  keyOf(record: Pointer, into = this.#ownKey): Slice {
    return readPacked(this.#arena.block(record), byteOffset(record) + this.#fieldBytes, into);
  }

  /** Adds a record with zeroed fields, or returns NULL if the key is taken. */
  create(tree: Pointer, key: Slice): Pointer {
    const arena = this.#arena;
    const record = arena.allocate(this.#fieldBytes + packedSize(key.length));
    const words = arena.words(record);
    for (let word = 0; word < this.#fieldBytes >> 2; word++) words[wordOffset(record) + word] = 0;
    writePacked(arena.block(record), byteOffset(record) + this.#fieldBytes, key);
    if (this.insert(tree, record)) return record;
    arena.free(record);
    return NULL;
  }

  /** Returns false if the record's key is taken. */
  insert(tree: Pointer, record: Pointer): boolean {
    const arena = this.#arena;
    if (this.size(tree) === 0) {
      this.#setLink(tree, 0, record);
    } else {
      const key = this.keyOf(record);
      const near = this.keyOf(this.#nearest(tree, key), this.#nearKey);
      const depth = firstDifference(key, near);
      if (depth === NOWHERE) return false;
      const link = this.#follow(tree, key, depth);
      if (this.#depthBehind(link) > depth) this.#split(tree, link, depth, symbolAt(near, depth));
      this.#addChild(link, key, record);
    }
    arena.setInt(tree, RECORDS, this.size(tree) + 1);
    arena.watcher?.beforeRecord(tree, record, true);
    return true;
  }

  /** Takes out a record that is in the tree, without freeing it. */
  remove(tree: Pointer, record: Pointer): void {
    this.#reach(tree, record);
    const key = this.keyOf(record);
    let parent = NULL;
    let link = tree;
    while (this.#isBranch(link)) {
      parent = link;
      link = this.#childLink(this.#target(link), key);
    }
    if (parent === NULL) this.#setLink(tree, 0, NULL);
    else this.#removeChild(tree, parent, link);
    this.#arena.setInt(tree, RECORDS, this.size(tree) - 1);
  }

  /** Relocates a record that is in the tree, and returns where it is. */
  relocate(tree: Pointer, record: Pointer): Pointer {
    const moved = this.#arena.relocate(record);
    this.relink(tree, moved);
    return moved;
  }

  /** Points the tree at a record that may have moved, and relocates the branches that lead to it. */
  relink(tree: Pointer, record: Pointer): void {
    const key = this.keyOf(record);
    let link = tree;
    while (this.#isBranch(link)) link = this.#childLink(this.#arena.relocateAt(link, TARGET), key);
    this.#arena.setPointer(link, TARGET, record);
  }

  find(tree: Pointer, key: Slice): Pointer {
    const record = this.#nearest(tree, key);
    return record !== NULL && this.keyOf(record, this.#nearKey).equals(key) ? this.#reach(tree, record) : NULL;
  }

  /** The record that a walk in this direction starts with, or NULL. */
  first(tree: Pointer, direction: Direction = FORWARD): Pointer {
    return this.#reach(tree, this.#outermost(tree, direction));
  }

  next(tree: Pointer, record: Pointer, direction: Direction = FORWARD): Pointer {
    return this.seek(tree, this.keyOf(record), direction, false);
  }

  /** The first record at or beyond a key in this direction, or NULL. */
  seek(tree: Pointer, key: Slice, direction: Direction, isInclusive: boolean): Pointer {
    return this.#reach(tree, this.#seek(tree, key, direction, isInclusive));
  }

  /** Every use of a record begins here, which is how a snapshot gets to save it first. */
  #reach(tree: Pointer, record: Pointer): Pointer {
    if (record !== NULL) this.#arena.watcher?.beforeRecord(tree, record, false);
    return record;
  }

  #outermost(tree: Pointer, direction: Direction): Pointer {
    let words = this.#arena.words(tree);
    let link = wordOffset(tree);
    while ((words[link + LABEL] & TO_BRANCH) !== 0) {
      const branch = words[link + TARGET] as Pointer;
      words = this.#arena.words(branch);
      link = wordOffset(linkAt(branch, direction === FORWARD ? 0 : words[wordOffset(branch) + CHILDREN] - 1));
    }
    return words[link + TARGET] as Pointer;
  }

  #seek(tree: Pointer, key: Slice, direction: Direction, isInclusive: boolean): Pointer {
    const nearest = this.#nearest(tree, key);
    if (nearest === NULL) return NULL;
    const near = this.keyOf(nearest, this.#nearKey);
    const depth = firstDifference(key, near);
    if (depth === NOWHERE && isInclusive) return nearest;
    let beyond = NULL;
    let link = tree;
    while (this.#isBranch(link)) {
      const branch = this.#target(link);
      const words = this.#arena.words(branch);
      const base = wordOffset(branch);
      if (words[base + DEPTH] > depth) break;
      const isFork = words[base + DEPTH] === depth;
      const index = rankIn(words, base, key);
      const sibling = isFork && direction === FORWARD ? index : index + direction;
      if (sibling >= 0 && sibling < words[base + CHILDREN]) beyond = linkAt(branch, sibling);
      if (isFork) return beyond === NULL ? NULL : this.#outermost(beyond, direction);
      link = linkAt(branch, index);
    }
    // All that lies behind this link is on one side of the key.
    if ((symbolAt(near, depth) - symbolAt(key, depth)) * direction > 0) beyond = link;
    return beyond === NULL ? NULL : this.#outermost(beyond, direction);
  }

  /** A record that shares the longest prefix with a key. */
  #nearest(tree: Pointer, key: Slice): Pointer {
    return this.#target(this.#follow(tree, key, NOWHERE));
  }

  /** The first link on a key's way that leads to a record, or to a branch at least this deep. */
  #follow(tree: Pointer, key: Slice, depth: number): Pointer {
    let link = tree;
    let words = this.#arena.words(tree);
    while ((words[wordOffset(link) + LABEL] & TO_BRANCH) !== 0) {
      const branch = words[wordOffset(link) + TARGET] as Pointer;
      const base = wordOffset(branch);
      words = this.#arena.words(branch);
      if (words[base + DEPTH] >= depth) break;
      link = linkAt(branch, Math.min(rankIn(words, base, key), words[base + CHILDREN] - 1));
    }
    return link;
  }

  /** The link for a key's symbol, or else one beside its place. */
  #childLink(branch: Pointer, key: Slice): Pointer {
    return linkAt(branch, Math.min(this.#rank(branch, key), this.#arena.getInt(branch, CHILDREN) - 1));
  }

  #rank(branch: Pointer, key: Slice): number {
    return rankIn(this.#arena.words(branch), wordOffset(branch), key);
  }

  /** Puts a branch between a link and its target. */
  #split(tree: Pointer, link: Pointer, depth: number, symbol: number): void {
    const arena = this.#arena;
    const branch = arena.allocate(3 * LINK_BYTES);
    const label = arena.getInt(link, LABEL);
    arena.setInt(branch, DEPTH, depth);
    arena.setInt(branch, CHILDREN, 1);
    this.#setLink(linkAt(branch, 0), (symbol << 1) | (label & TO_BRANCH), this.#target(link));
    this.#setLink(link, label | TO_BRANCH, branch);
    arena.setInt(tree, BRANCHES, this.branchCount(tree) + 1);
  }

  #addChild(link: Pointer, key: Slice, record: Pointer): void {
    const arena = this.#arena;
    let branch = this.#target(link);
    const count = arena.getInt(branch, CHILDREN);
    const bytes = (count + 1) * LINK_BYTES;
    if (bytes === arena.sizeOf(branch)) branch = arena.resize(branch, bytes + (bytes >> 1), bytes);
    const index = this.#rank(branch, key);
    if (index < count) arena.copy(linkAt(branch, index), linkAt(branch, index + 1), (count - index) * LINK_BYTES);
    this.#setLink(linkAt(branch, index), symbolAt(key, arena.getInt(branch, DEPTH)) << 1, record);
    arena.setInt(branch, CHILDREN, count + 1);
    arena.setPointer(link, TARGET, branch);
  }

  #removeChild(tree: Pointer, link: Pointer, child: Pointer): void {
    const arena = this.#arena;
    const branch = this.#target(link);
    const count = arena.getInt(branch, CHILDREN) - 1;
    const bytes = (count + 1) * LINK_BYTES;
    arena.copy(advance(child, LINK_BYTES), child, byteOffset(branch) + bytes - byteOffset(child));
    arena.setInt(branch, CHILDREN, count);
    if (count === 1) {
      const only = linkAt(branch, 0);
      const label = (arena.getInt(link, LABEL) & ~TO_BRANCH) | (arena.getInt(only, LABEL) & TO_BRANCH);
      this.#setLink(link, label, this.#target(only));
      arena.free(branch);
      arena.setInt(tree, BRANCHES, this.branchCount(tree) - 1);
    } else if (bytes * 4 <= arena.sizeOf(branch)) {
      arena.setPointer(link, TARGET, arena.resize(branch, bytes, bytes));
    }
  }

  #isBranch(link: Pointer): boolean {
    return (this.#arena.getInt(link, LABEL) & TO_BRANCH) !== 0;
  }

  #depthBehind(link: Pointer): number {
    return this.#isBranch(link) ? this.#arena.getInt(this.#target(link), DEPTH) : NOWHERE;
  }

  #target(link: Pointer): Pointer {
    return this.#arena.getPointer(link, TARGET);
  }

  #setLink(link: Pointer, label: number, target: Pointer): void {
    this.#arena.setInt(link, LABEL, label);
    this.#arena.setPointer(link, TARGET, target);
  }
}
