import { highWord, lowWord } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Uint64 } from '../../protocol/uint64.ts';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import { countOnes, lowestBit } from '../bits.ts';
import type { IndexRange } from './index-range.ts';
import {
  digitIn,
  FANOUT,
  inlineLength,
  isLeaf,
  joinIndex,
  LEAF_SLOT_WORDS,
  Node,
  readElement,
  slotOf,
} from './layout.ts';

// Each of these starts from the top node of a trie, which is NULL if that is empty.

/** Is given a leaf and those of its digits that are in a range, and returns whether to go on. */
export type LeafVisitor = (leaf: Pointer, digits: number) => boolean;

export function find(arena: Arena, top: Pointer, index: Uint64, into: Slice): Slice | undefined {
  const high = highWord(index) | 0;
  const low = lowWord(index);
  for (let node = top; node !== NULL; ) {
    const digit = digitIn(arena, node, high, low);
    const digits = arena.getInt(node, Node.digits);
    if (digit < 0 || digit === FANOUT || (digits & (1 << digit)) === 0) break;
    if (isLeaf(arena, node)) return readElement(arena, node, slotOf(digits, digit, LEAF_SLOT_WORDS), into);
    node = arena.getPointer(node, slotOf(digits, digit, 1));
  }
  return undefined;
}

/** Visits the leaves that have elements in a range, in its direction. Returns false if the visitor stopped it. */
export function visitLeaves(arena: Arena, node: Pointer, range: IndexRange, visit: LeafVisitor): boolean {
  let left = node === NULL ? 0 : range.digitsIn(arena, node);
  if (left !== 0 && isLeaf(arena, node)) return visit(node, left);
  while (left !== 0) {
    const digit = range.firstOf(left);
    const child = arena.getPointer(node, slotOf(arena.getInt(node, Node.digits), digit, 1));
    if (!visitLeaves(arena, child, range, visit)) return false;
    left ^= 1 << digit;
  }
  return true;
}

export function indexAt(arena: Arena, leaf: Pointer, digit: number): Uint64 {
  return joinIndex(arena.getInt(leaf, Node.high), arena.getInt(leaf, Node.low) | digit);
}

/** All elements in order, from the bytes that a freezer gives for each allocation. */
export function* frozenElements(
  top: Pointer,
  bytesOf: (allocation: Pointer) => Slice,
): Generator<[index: Uint64, element: Slice]> {
  const element = new Slice();
  const waiting = top === NULL ? [] : [top];
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    const bytes = bytesOf(node);
    const digits = wordOf(bytes, Node.digits);
    if (wordOf(bytes, Node.shift) !== 0) {
      for (let i = countOnes(digits) - 1; i >= 0; i--) waiting.push(wordOf(bytes, Node.slots + i) as Pointer);
      continue;
    }
    for (let left = digits, slot: number = Node.slots; left !== 0; left &= left - 1, slot += LEAF_SLOT_WORDS) {
      // The leaf may have been copied and changed since its last element.
      const leaf = bytesOf(node);
      const word = wordOf(leaf, slot + 1);
      const length = inlineLength(word);
      if (length < 0) {
        const { block, start } = bytesOf(wordOf(leaf, slot) as Pointer);
        element.point(block, start, start + word);
      } else {
        element.point(leaf.block, leaf.start + 4 * slot, leaf.start + 4 * slot + length);
      }
      yield [joinIndex(wordOf(leaf, Node.high), wordOf(leaf, Node.low) | lowestBit(left)), element];
    }
  }
}

function wordOf({ block, start }: Slice, word: number): number {
  return block.view.getInt32(start + 4 * word, true);
}
