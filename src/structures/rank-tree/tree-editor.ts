import type { Arena } from '../arena/arena.ts';
import type { Pointer } from '../arena/pointer.ts';
import * as scoredEntry from '../entries/scored-entry.ts';
import * as nodes from './nodes.ts';
import { CAPACITY, MIN_COUNT, TREE } from './nodes.ts';
import type { TreePath } from './tree-path.ts';

/** Changes rank trees, and leaves its path anywhere. The entries are their owner's to allocate and free. */
export class TreeEditor {
  readonly #arena: Arena;
  readonly #path: TreePath;

  constructor(arena: Arena, path: TreePath) {
    this.#arena = arena;
    this.#path = path;
  }

  create(): Pointer {
    const tree = this.#arena.allocateZeroed(TREE.bytes);
    this.#arena.setPointer(tree, TREE.root, nodes.create(this.#arena, 0));
    return tree;
  }

  insert(tree: Pointer, entry: Pointer): void {
    const arena = this.#arena;
    const path = this.#path;
    path.seekPlaceFor(tree, entry);
    if (nodes.count(arena, path.nodeOn(0)) === CAPACITY) this.#split(0);
    nodes.shift(arena, path.nodeOn(0), 0, path.slots[0], 1);
    this.#setEntry(entry);
    this.#addToSizes(1);
  }

  /** Takes out the path's entry and the `count - 1` after it, which must be in the same leaf. */
  remove(count: number): void {
    const arena = this.#arena;
    const path = this.#path;
    const leaf = path.nodeOn(0);
    nodes.shift(arena, leaf, 0, path.slots[0] + count, -count);
    this.#addToSizes(-count);
    if (path.slots[0] === 0) this.#refreshKeysAbove(0);
    if (nodes.count(arena, leaf) < MIN_COUNT) this.#refill(0);
  }

  /** Takes out entries by rank, and hands each to `release`. */
  removeRanks(tree: Pointer, start: number, count: number, release: (entry: Pointer) => void): void {
    const arena = this.#arena;
    const path = this.#path;
    for (let left = count; left > 0; ) {
      path.seekRank(tree, start);
      const leaf = path.nodeOn(0);
      const first = path.slots[0];
      const taken = Math.min(left, nodes.count(arena, leaf) - first);
      for (let slot = first; slot < first + taken; slot++) release(nodes.entryAt(arena, leaf, slot));
      this.remove(taken);
      left -= taken;
    }
  }

  /** Returns where an entry is afterwards. */
  relocateEntry(tree: Pointer, entry: Pointer): Pointer {
    // The search must come while the entry can still be read.
    if (this.#arena.isMarked(entry)) this.#path.seekEntry(tree, entry);
    const moved = this.#arena.relocate(entry);
    if (moved !== entry) this.#setEntry(moved);
    return moved;
  }

  /** Relocates the nodes on the way to a rank, and returns the rank at which the next leaf starts. */
  relocateNodes(tree: Pointer, rank: number): number {
    const arena = this.#arena;
    const path = this.#path;
    path.seekRank(tree, rank);
    let node = arena.relocateAt(tree, TREE.root);
    for (let level = path.topLevel; level > 0; level--) node = nodes.relocateChild(arena, node, path.slots[level]);
    return rank - path.slots[0] + nodes.count(arena, node);
  }

  /** Frees up to `steps` leaves, and returns true once the tree is gone. Until then it is good for nothing else. */
  dispose(tree: Pointer, steps: number): boolean {
    const arena = this.#arena;
    const root = arena.getPointer(tree, TREE.root);
    for (let left = steps; left > 0; left--) {
      if (!this.#freeLastLeaf(root, arena.getInt(tree, TREE.topLevel))) continue;
      arena.free(tree);
      return true;
    }
    return false;
  }

  /** Returns whether the node itself is gone. */
  #freeLastLeaf(node: Pointer, level: number): boolean {
    const arena = this.#arena;
    if (level > 0) {
      const count = nodes.count(arena, node);
      if (!this.#freeLastLeaf(nodes.childAt(arena, node, count - 1), level - 1)) return false;
      nodes.shift(arena, node, level, count, -1);
      if (count > 1) return false;
    }
    arena.free(node);
    return true;
  }

  #setEntry(entry: Pointer): void {
    const path = this.#path;
    nodes.setKey(this.#arena, path.nodeOn(0), path.slots[0], scoredEntry.score(this.#arena, entry), entry);
    if (path.slots[0] === 0) this.#refreshKeysAbove(0);
  }

  #addToSizes(amount: number): void {
    const arena = this.#arena;
    const path = this.#path;
    for (let level = path.topLevel; level > 0; level--)
      nodes.addToSize(arena, path.nodeOn(level), path.slots[level], amount);
    arena.setInt(path.tree, TREE.length, arena.getInt(path.tree, TREE.length) + amount);
  }

  /** Passes a node's new first key up, for as long as it is the first there too. */
  #refreshKeysAbove(changedLevel: number): void {
    const path = this.#path;
    for (let level = changedLevel + 1; level <= path.topLevel; level++) {
      nodes.refreshKey(this.#arena, path.nodeOn(level), path.slots[level]);
      if (path.slots[level] > 0) return;
    }
  }

  /** Splits the path's node, and keeps the path true. The tree is whole wherever memory may run out. */
  #split(level: number): void {
    const arena = this.#arena;
    const path = this.#path;
    const { slots } = path;
    if (level === path.topLevel) this.#addRoot();
    else if (nodes.count(arena, path.nodeOn(level + 1)) === CAPACITY) this.#split(level + 1);
    const left = path.nodeOn(level);
    const right = nodes.create(arena, level);
    const leftCount = splitPoint(slots[level]);
    nodes.share(arena, left, right, level, leftCount);
    const parent = path.nodeOn(level + 1);
    nodes.shift(arena, parent, level + 1, slots[level + 1] + 1, 1);
    nodes.setChild(arena, parent, slots[level + 1], left, level);
    nodes.setChild(arena, parent, slots[level + 1] + 1, right, level);
    if (slots[level] < leftCount) return;
    path.nodes[level] = right;
    slots[level] -= leftCount;
    slots[level + 1]++;
  }

  #addRoot(): void {
    const arena = this.#arena;
    const path = this.#path;
    const level = path.topLevel + 1;
    const root = nodes.create(arena, level);
    nodes.shift(arena, root, level, 0, 1);
    nodes.setChild(arena, root, 0, path.nodeOn(level - 1), level - 1);
    this.#setRoot(root, level);
    path.nodes[level] = root;
    path.slots[level] = 0;
  }

  #setRoot(root: Pointer, level: number): void {
    this.#arena.setPointer(this.#path.tree, TREE.root, root);
    this.#arena.setInt(this.#path.tree, TREE.topLevel, level);
  }

  /** Evens out the path's node, which has too few slots, with a neighbour, or makes one of the two. */
  #refill(level: number): void {
    const arena = this.#arena;
    const path = this.#path;
    if (level === path.topLevel) return this.#dropLoneRoot(level);
    const parent = path.nodeOn(level + 1);
    const slot = Math.max(path.slots[level + 1] - 1, 0);
    const left = nodes.childAt(arena, parent, slot);
    const right = nodes.childAt(arena, parent, slot + 1);
    const total = nodes.count(arena, left) + nodes.count(arena, right);
    nodes.share(arena, left, right, level, total > CAPACITY ? total >> 1 : total);
    nodes.setChild(arena, parent, slot, left, level);
    // A leaf that had become empty has a first key only now.
    if (slot === 0) this.#refreshKeysAbove(level + 1);
    if (total > CAPACITY) return nodes.setChild(arena, parent, slot + 1, right, level);
    arena.free(right);
    nodes.shift(arena, parent, level + 1, slot + 2, -1);
    if (nodes.count(arena, parent) < MIN_COUNT) this.#refill(level + 1);
  }

  #dropLoneRoot(level: number): void {
    const root = this.#path.nodeOn(level);
    if (level === 0 || nodes.count(this.#arena, root) > 1) return;
    this.#setRoot(nodes.childAt(this.#arena, root, 0), level - 1);
    this.#arena.free(root);
  }
}

/** Entries that arrive at one end of a node mostly go on doing so, and then the other part should stay full. */
function splitPoint(slot: number): number {
  if (slot === 0) return MIN_COUNT;
  return slot >= CAPACITY - 1 ? CAPACITY - MIN_COUNT : CAPACITY / 2;
}
