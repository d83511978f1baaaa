import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import * as scoredEntry from '../entries/scored-entry.ts';
import { Cut } from './cut.ts';
import * as nodes from './nodes.ts';
import { MAX_LEVELS, TREE } from './nodes.ts';

/** The way from a rank tree's root to one slot of a leaf, which may be the one after its last entry. */
export class TreePath {
  tree = NULL;
  /** For each level, a node and the slot in it. */
  readonly nodes = new Int32Array(MAX_LEVELS);
  readonly slots = new Int32Array(MAX_LEVELS);
  readonly #arena: Arena;
  readonly #entryCut = new Cut(Number.NaN, undefined, true);
  readonly #soughtMember = new Slice();
  readonly #member = new Slice();

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get topLevel(): number {
    return this.#arena.getInt(this.tree, TREE.topLevel);
  }

  get entry(): Pointer {
    return nodes.entryAt(this.#arena, this.nodeOn(0), this.slots[0]);
  }

  get score(): number {
    return nodes.scoreAt(this.#arena, this.nodeOn(0), this.slots[0]);
  }

  /** How many entries lie before the slot. */
  get rank(): number {
    let rank = this.slots[0];
    for (let level = this.topLevel; level > 0; level--)
      rank += nodes.sizeBefore(this.#arena, this.nodeOn(level), this.slots[level]);
    return rank;
  }

  nodeOn(level: number): Pointer {
    return this.nodes[level] as Pointer;
  }

  /** Goes to the first entry after a cut, or past the end. */
  seekCut(tree: Pointer, cut: Cut): void {
    this.#descend(tree, cut, NULL);
    if (this.slots[0] === nodes.count(this.#arena, this.nodeOn(0))) this.#leaveLeaf(1);
  }

  /** Goes to where an entry belongs that is not in the tree. */
  seekPlaceFor(tree: Pointer, entry: Pointer): void {
    const member = scoredEntry.member(this.#arena, entry, this.#soughtMember);
    this.#descend(tree, this.#entryCut.beside(scoredEntry.score(this.#arena, entry), member), entry);
  }

  seekEntry(tree: Pointer, entry: Pointer): void {
    this.seekPlaceFor(tree, entry);
    this.slots[0]--;
  }

  /** Goes to the entry with this rank, counted from 0, or past the end. */
  seekRank(tree: Pointer, rank: number): void {
    const arena = this.#arena;
    this.tree = tree;
    let node = arena.getPointer(tree, TREE.root);
    let rest = rank;
    for (let level = this.topLevel; level > 0; level--) {
      const last = nodes.count(arena, node) - 1;
      let slot = 0;
      while (slot < last && rest >= nodes.sizeAt(arena, node, slot)) rest -= nodes.sizeAt(arena, node, slot++);
      this.#pass(level, node, slot);
      node = nodes.childAt(arena, node, slot);
    }
    this.#pass(0, node, rest);
  }

  /** Moves to the next entry with 1, and to the one before with -1. */
  step(direction: number): void {
    const slot = this.slots[0] + direction;
    this.slots[0] = slot;
    if (slot < 0 || slot === nodes.count(this.#arena, this.nodeOn(0))) this.#leaveLeaf(direction);
  }

  /** Enters the neighbouring leaf, if there is one. */
  #leaveLeaf(direction: number): void {
    const arena = this.#arena;
    const { slots, topLevel } = this;
    let level = 1;
    while (level <= topLevel && slots[level] === (direction < 0 ? 0 : nodes.count(arena, this.nodeOn(level)) - 1))
      level++;
    if (level > topLevel) return;
    for (slots[level] += direction; level > 0; level--) {
      const child = nodes.childAt(arena, this.nodeOn(level), slots[level]);
      this.#pass(level - 1, child, direction < 0 ? nodes.count(arena, child) - 1 : 0);
    }
  }

  /** Ends in the leaf that has the last entry before a cut, just after that entry. */
  #descend(tree: Pointer, cut: Cut, ownEntry: Pointer): void {
    const arena = this.#arena;
    const { score } = cut;
    this.tree = tree;
    let node = arena.getPointer(tree, TREE.root);
    for (let level = this.topLevel; ; level--) {
      if (level <= 1) nodes.touch(arena, node);
      let before = nodes.countBelow(arena, node, score);
      if (before < nodes.count(arena, node) && !(nodes.scoreAt(arena, node, before) > score))
        before = this.#passTies(node, before, cut, ownEntry);
      if (level === 0) return this.#pass(0, node, before);
      const slot = Math.max(before - 1, 0);
      this.#pass(level, node, slot);
      node = nodes.childAt(arena, node, slot);
    }
  }

  /** How many slots lie before a cut, if the score at `firstTie` does not settle that. */
  #passTies(node: Pointer, firstTie: number, cut: Cut, ownEntry: Pointer): number {
    const arena = this.#arena;
    const count = nodes.count(arena, node);
    let low = firstTie;
    let high = firstTie + 1;
    while (high < count && !(nodes.scoreAt(arena, node, high) > cut.score)) high++;
    if (!cut.member) return cut.isAfterEqual ? high : low;
    // Knowing an entry by its address saves reading others.
    for (let slot = low; slot < high; slot++) if (nodes.entryAt(arena, node, slot) === ownEntry) return slot + 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (cut.followsMember(scoredEntry.member(arena, nodes.entryAt(arena, node, middle), this.#member)))
        low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #pass(level: number, node: Pointer, slot: number): void {
    this.nodes[level] = node;
    this.slots[level] = slot;
  }
}
