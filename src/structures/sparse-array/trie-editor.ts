import { highWord, lowWord } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Uint64 } from '../../protocol/uint64.ts';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordOffset } from '../arena/pointer.ts';
import { countOnes, highestBit, lowestBit } from '../bits.ts';
import * as allocationBytes from '../packs/allocation-bytes.ts';
import type { IndexRange } from './index-range.ts';
import {
  createNode,
  digitIn,
  FANOUT,
  isLeaf,
  LEAF_SLOT_WORDS,
  MAX_INLINE_BYTES,
  Node,
  nodeBytes,
  partingShift,
  Root,
  slotOf,
  slotWords,
  spilledAt,
  writeElement,
} from './layout.ts';

/**
 * Changes sparse arrays, and keeps the totals in their roots. A node that may move is named by the field that
 * points at it: an `owner` and a `word`.
 */
export class TrieEditor {
  readonly #arena: Arena;
  #root = NULL;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** Returns whether the index was empty. A refused allocation leaves the elements as they were. */
  set(root: Pointer, index: Uint64, element: Slice): boolean {
    const arena = this.#arena;
    const low = lowWord(index);
    this.#root = root;
    const spilled = element.length > MAX_INLINE_BYTES ? allocationBytes.create(arena, element) : NULL;
    let leaf: Pointer;
    try {
      leaf = this.#leafWithRoom(highWord(index) | 0, low);
    } catch (error) {
      if (spilled !== NULL) arena.free(spilled);
      throw error;
    }
    const digit = low & (FANOUT - 1);
    const digits = arena.getInt(leaf, Node.digits);
    const slot = slotOf(digits, digit, LEAF_SLOT_WORDS);
    const isNew = (digits & (1 << digit)) === 0;
    this.#beforeChange(leaf);
    if (isNew) this.#openSlot(leaf, digit);
    else this.#free(spilledAt(arena, leaf, slot));
    writeElement(arena, leaf, slot, element, spilled);
    if (isNew) this.#addToTotal(Root.count, 1);
    if (spilled !== NULL) this.#addToTotal(Root.bytes, arena.sizeOf(spilled));
    return isNew;
  }

  /** Returns how many elements there were in the range. This never fails. */
  delete(root: Pointer, range: IndexRange): number {
    this.#root = root;
    if (this.#arena.getPointer(root, Root.top) === NULL) return 0;
    const deleted = this.#deleteUnder(root, Root.top, range);
    this.#addToTotal(Root.count, -deleted);
    return deleted;
  }

  /** Relocates the first leaf with an index in the range, its elements, and the branches on the way. NULL if none has. */
  relocateFirst(owner: Pointer, word: number, range: IndexRange): Pointer {
    const arena = this.#arena;
    if (arena.getPointer(owner, word) === NULL) return NULL;
    const node = arena.relocateAt(owner, word);
    const digits = arena.getInt(node, Node.digits);
    for (let left = range.digitsIn(arena, node); left !== 0; left &= left - 1) {
      if (isLeaf(arena, node)) return this.#relocateElements(node, countOnes(digits));
      const leaf = this.relocateFirst(node, slotOf(digits, lowestBit(left), 1), range);
      if (leaf !== NULL) return leaf;
    }
    return NULL;
  }

  #relocateElements(leaf: Pointer, count: number): Pointer {
    for (let slot: number = Node.slots; slot < Node.slots + count * LEAF_SLOT_WORDS; slot += LEAF_SLOT_WORDS)
      if (spilledAt(this.#arena, leaf, slot) !== NULL) this.#arena.relocateAt(leaf, slot);
    return leaf;
  }

  /** Each allocation comes before the change that needs it, so that the trie is sound whichever is refused. */
  #leafWithRoom(high: number, low: number): Pointer {
    const arena = this.#arena;
    let owner = this.#root;
    let word: number = Root.top;
    if (arena.getPointer(owner, word) === NULL) return this.#link(owner, word, this.#create(0, high, low));
    for (;;) {
      let node = arena.getPointer(owner, word);
      let digit = digitIn(arena, node, high, low);
      if (digit < 0 || digit === FANOUT) {
        const branch = this.#create(partingShift(arena, node, high, low), high, low);
        node = this.#link(owner, word, this.#adopt(branch, node));
        digit = digitIn(arena, node, high, low);
      }
      const digits = arena.getInt(node, Node.digits);
      if ((digits & (1 << digit)) === 0) {
        node = this.#grow(owner, word, countOnes(digits) + 1);
        if (isLeaf(arena, node)) return node;
        const leaf = this.#create(0, high, low);
        this.#adopt(node, leaf);
        return leaf;
      }
      if (isLeaf(arena, node)) return node;
      owner = node;
      word = slotOf(digits, digit, 1);
    }
  }

  #deleteUnder(owner: Pointer, word: number, range: IndexRange): number {
    const arena = this.#arena;
    const node = arena.getPointer(owner, word);
    const digits = arena.getInt(node, Node.digits);
    let deleted = 0;
    // From the highest down, so that closing a slot moves none that is still to come.
    for (let left = range.digitsIn(arena, node); left !== 0; left ^= 1 << highestBit(left)) {
      const digit = highestBit(left);
      const slot = slotOf(digits, digit, slotWords(arena, node));
      if (isLeaf(arena, node)) {
        this.#free(spilledAt(arena, node, slot));
        deleted++;
      } else {
        deleted += this.#deleteUnder(node, slot, range);
        if (arena.getPointer(node, slot) !== NULL) continue;
      }
      this.#closeSlot(node, digit);
    }
    if (arena.getInt(node, Node.digits) !== digits) this.#shrink(owner, word);
    return deleted;
  }

  #grow(owner: Pointer, word: number, slotCount: number): Pointer {
    const arena = this.#arena;
    const node = arena.getPointer(owner, word);
    const bytes = nodeBytes(slotCount, slotWords(arena, node));
    return bytes > arena.sizeOf(node) ? this.#resize(owner, word, bytes) : node;
  }

  /** Drops a node that is empty or has one child. Another keeps room to double, so that it does not move to and fro. */
  #shrink(owner: Pointer, word: number): void {
    const arena = this.#arena;
    const node = arena.getPointer(owner, word);
    const count = countOnes(arena.getInt(node, Node.digits));
    if (count === 0 || (count === 1 && !isLeaf(arena, node))) {
      this.#link(owner, word, count === 0 ? NULL : arena.getPointer(node, Node.slots));
      this.#countNode(node, -1);
      this.#free(node);
    } else {
      const bytes = nodeBytes(2 * count, slotWords(arena, node));
      if (bytes < arena.sizeOf(node)) this.#resize(owner, word, bytes);
    }
  }

  #resize(owner: Pointer, word: number, bytes: number): Pointer {
    const arena = this.#arena;
    const node = arena.getPointer(owner, word);
    const oldBytes = arena.sizeOf(node);
    this.#beforeChange(node);
    const resized = arena.resize(node, bytes, Math.min(bytes, oldBytes));
    this.#addToTotal(Root.bytes, arena.sizeOf(resized) - oldBytes);
    return this.#link(owner, word, resized);
  }

  /** Gives a child a slot in a branch that has room for it, and returns the branch. */
  #adopt(branch: Pointer, child: Pointer): Pointer {
    const arena = this.#arena;
    const digit = digitIn(arena, branch, arena.getInt(child, Node.high), arena.getInt(child, Node.low));
    this.#beforeChange(branch);
    arena.setPointer(branch, this.#openSlot(branch, digit), child);
    return branch;
  }

  #openSlot(node: Pointer, digit: number): number {
    const arena = this.#arena;
    const digits = arena.getInt(node, Node.digits);
    const width = slotWords(arena, node);
    const slot = slotOf(digits, digit, width);
    const words = arena.words(node);
    const start = wordOffset(node) + slot;
    for (let at = start + width * countOnes(digits >>> digit) - 1; at >= start; at--) words[at + width] = words[at];
    arena.setInt(node, Node.digits, digits | (1 << digit));
    return slot;
  }

  #closeSlot(node: Pointer, digit: number): void {
    const arena = this.#arena;
    this.#beforeChange(node);
    const digits = arena.getInt(node, Node.digits) ^ (1 << digit);
    const width = slotWords(arena, node);
    const words = arena.words(node);
    const start = wordOffset(node) + slotOf(digits, digit, width);
    const end = start + width * countOnes(digits >>> digit);
    for (let at = start; at < end; at++) words[at] = words[at + width];
    arena.setInt(node, Node.digits, digits);
  }

  #link(owner: Pointer, word: number, node: Pointer): Pointer {
    this.#beforeChange(owner);
    this.#arena.setPointer(owner, word, node);
    return node;
  }

  #create(shift: number, high: number, low: number): Pointer {
    const node = createNode(this.#arena, shift, high, low);
    this.#countNode(node, 1);
    this.#addToTotal(Root.bytes, this.#arena.sizeOf(node));
    return node;
  }

  #free(allocation: Pointer): void {
    if (allocation === NULL) return;
    this.#beforeChange(allocation);
    this.#addToTotal(Root.bytes, -this.#arena.sizeOf(allocation));
    this.#arena.free(allocation);
  }

  #countNode(node: Pointer, change: number): void {
    const field = isLeaf(this.#arena, node) ? Root.leaves : Root.branches;
    this.#arena.setInt(this.#root, field, this.#arena.getInt(this.#root, field) + change);
  }

  #addToTotal(field: number, change: number): void {
    this.#arena.setDouble(this.#root, field, this.#arena.getDouble(this.#root, field) + change);
  }

  #beforeChange(allocation: Pointer): void {
    this.#arena.watcher?.beforeChangeIn(this.#root, allocation);
  }
}
