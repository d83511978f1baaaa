import { highWord, lowWord } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { addDelta, type Uint64 } from '../../protocol/uint64.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { countOnes } from '../../structures/bits.ts';
import type { Freezer } from '../../structures/freezing/freezer.ts';
import { IndexRange, MAX_INDEX } from '../../structures/sparse-array/index-range.ts';
import * as layout from '../../structures/sparse-array/layout.ts';
import { find, frozenElements, indexAt, type LeafVisitor, visitLeaves } from '../../structures/sparse-array/reading.ts';
import { TrieEditor } from '../../structures/sparse-array/trie-editor.ts';
import type { Digest } from '../digest.ts';
import { Value } from '../value.ts';
import { TypeId, type ValueType } from '../value-type.ts';
import { rdb, rewrite } from './serialization.ts';

const { FANOUT, LEAF_SLOT_WORDS, Node, ROOT_BYTES, Root } = layout;
const EVERYTHING = new IndexRange();
const BACKWARDS = new IndexRange(MAX_INDEX, 0);
/** The most that one new element needs besides its bytes: a new leaf, and a node that has to double. */
const MAX_BYTES_PER_ELEMENT = 320;

/** Is given a borrowed element, and returns whether to go on. */
export type ElementVisitor = (element: Slice, index: Uint64) => boolean;

/** Strings by 64-bit index, and the cursor at which ARINSERT and ARRING write. */
export class ArrayValue extends Value {
  declare readonly reads: 'cursor' | 'span' | 'nodeCounts' | 'get' | 'visit' | 'countIn' | 'fullLeaves' | 'frozen';
  readonly encoding = 'sliced-array';
  readonly #arena = this.cell.arena;
  readonly #editor = new TrieEditor(this.#arena);
  readonly #element = new Slice();

  get length(): number {
    return this.#arena.getDouble(this.cell.pointer, Root.count);
  }

  get isSpent(): boolean {
    return this.length === 0;
  }

  /** The index that the next insertion gets. Past MAX_INDEX there is none. */
  get cursor(): Uint64 {
    const { arena, pointer } = this.cell;
    return layout.joinIndex(arena.getInt(pointer, Root.cursorHigh), arena.getInt(pointer, Root.cursorLow));
  }

  set cursor(index: Uint64) {
    this.#arena.setInt(this.cell.pointer, Root.cursorHigh, highWord(index));
    this.#arena.setInt(this.cell.pointer, Root.cursorLow, lowWord(index));
  }

  /** One more than the highest index in use. */
  get span(): Uint64 {
    return this.isSpent ? 0 : addDelta(this.#firstIndexIn(BACKWARDS), 1);
  }

  get nodeCounts(): { leaves: number; branches: number } {
    const { arena, pointer } = this.cell;
    return { leaves: arena.getInt(pointer, Root.leaves), branches: arena.getInt(pointer, Root.branches) };
  }

  get #top(): Pointer {
    return this.#arena.getPointer(this.cell.pointer, Root.top);
  }

  get(index: Uint64): Slice | undefined {
    return find(this.#arena, this.#top, index, this.#element);
  }

  visit(range: IndexRange, visit: ElementVisitor): void {
    const arena = this.#arena;
    this.#visitLeaves(range, (leaf, digits) => {
      for (let left = digits; left !== 0; ) {
        const digit = range.firstOf(left);
        const slot = layout.slotOf(arena.getInt(leaf, Node.digits), digit, LEAF_SLOT_WORDS);
        if (!visit(layout.readElement(arena, leaf, slot, this.#element), indexAt(arena, leaf, digit))) return false;
        left ^= 1 << digit;
      }
      return true;
    });
  }

  countIn(range: IndexRange): number {
    return this.#sumOverLeaves(range, countOnes);
  }

  /** Counts the leaves that have no empty index. */
  fullLeaves(): number {
    return this.#sumOverLeaves(EVERYTHING, (digits) => Number(countOnes(digits) === FANOUT));
  }

  /** The elements as they are now, to be read later. */
  frozen(freezer: Freezer = this.cell.store.stillFreezer): Iterable<[index: Uint64, element: Slice]> {
    return frozenElements(this.#top, freezer.allocations(this.cell.pointer));
  }

  /** Makes sure of the memory for elements at scattered indexes, each of which may make a node grow. */
  expectScattered(count: number, totalBytes: number, largestBytes: number): void {
    const growthBytes = Math.min(count * MAX_BYTES_PER_ELEMENT, 2 * this.memoryBytes() + count * 2 * ROOT_BYTES);
    this.#arena.demand(totalBytes + (totalBytes >> 3) + growthBytes, largestBytes);
  }

  /** Returns whether the index was empty. */
  set(index: Uint64, element: Slice): boolean {
    return this.#editor.set(this.cell.pointer, index, element);
  }

  /** Returns how many elements there were in the range. */
  delete(range: IndexRange): number {
    return this.#editor.delete(this.cell.pointer, range);
  }

  /** Drops its own elements, and takes those of a draft and its cursor. */
  takeFrom(draft: ArrayValue): void {
    this.delete(EVERYTHING);
    this.#arena.copy(draft.cell.pointer, this.cell.pointer, ROOT_BYTES);
    this.#arena.setPointer(draft.cell.pointer, Root.top, NULL);
  }

  initialize(): void {
    this.cell.pointer = this.#arena.allocateZeroed(ROOT_BYTES);
  }

  copyTo(target: ArrayValue): void {
    target.cursor = this.cursor;
    this.visit(EVERYTHING, (element, index) => target.set(index, element));
  }

  addTo(digest: Digest): void {
    for (const [index, element] of this.frozen()) digest.mix(String(index)).mix(element);
    digest.mix(String(this.cursor));
  }

  memoryBytes(): number {
    return ROOT_BYTES + this.#arena.getDouble(this.cell.pointer, Root.bytes);
  }

  compact(): Walk | undefined {
    this.cell.relocate();
    if (this.nodeCounts.leaves > 1) return this.#compactLeaves();
    this.#editor.relocateFirst(this.cell.pointer, Root.top, EVERYTHING);
    return undefined;
  }

  dispose(steps: number): boolean {
    for (let left = steps; this.#top !== NULL; ) {
      if (left <= 0) return false;
      const first = this.#firstIndexIn(EVERYTHING);
      left -= this.delete(new IndexRange(0, first < MAX_INDEX - BigInt(FANOUT) ? addDelta(first, FANOUT) : MAX_INDEX));
    }
    this.#arena.free(this.cell.pointer);
    return true;
  }

  *#compactLeaves(): Walk {
    for (let from: Uint64 = 0; ; yield) {
      const leaf = this.#editor.relocateFirst(this.cell.pointer, Root.top, new IndexRange(from));
      if (leaf === NULL) return;
      const last = indexAt(this.#arena, leaf, FANOUT - 1);
      if (last >= MAX_INDEX) return;
      from = addDelta(last, 1);
    }
  }

  #firstIndexIn(range: IndexRange): Uint64 {
    let index: Uint64 = 0;
    this.#visitLeaves(range, (leaf, digits) => {
      index = indexAt(this.#arena, leaf, range.firstOf(digits));
      return false;
    });
    return index;
  }

  #sumOverLeaves(range: IndexRange, measure: (digits: number) => number): number {
    let sum = 0;
    this.#visitLeaves(range, (_leaf, digits) => {
      sum += measure(digits);
      return true;
    });
    return sum;
  }

  #visitLeaves(range: IndexRange, visit: LeafVisitor): void {
    visitLeaves(this.#arena, this.#top, range, visit);
  }
}

export const ArrayType: ValueType<ArrayValue> = {
  id: TypeId.array,
  name: 'array',
  eventClass: 'a',
  open: (cell) => new ArrayValue(cell),
  rdb,
  rewrite,
  toPlain: (array, text) => Object.fromEntries(Array.from(array.frozen(), ([index, bytes]) => [index, text(bytes)])),
};
