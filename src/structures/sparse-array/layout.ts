import type { Slice } from '../../protocol/slice.ts';
import type { Uint64 } from '../../protocol/uint64.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../arena/pointer.ts';
import { countOnes, highestBit } from '../bits.ts';

// A sparse array is a trie on its indexes. A node tells apart the 32 values of five bits, its digit, and stores
// only the slots that are in use, in order. A branch exists only where indexes part, so gaps cost nothing.
//
//     root    | top node | leaves | branches | unused | count: 8 | bytes: 8 | cursor high | cursor low |
//     node    | a bit for each digit in use | shift | first index high | first index low | slot | slot | ...
//
//     slot of a branch            | child |
//     slot of a leaf              | up to 7 bytes | 0x80 + length: 1 |
//     the same, for a longer one  | bytes | length |
//
// Fields have 4 bytes unless they say otherwise. The shift is the digit's lowest bit, and 0 in a leaf. Each half of
// an index has digits of its own, at 0, 5, ... 30 and at 32, 37, ... 62, so that no step needs a bigint.

export const Root = { top: 0, leaves: 1, branches: 2, count: 4, bytes: 6, cursorHigh: 8, cursorLow: 9 } as const;
export const ROOT_BYTES = 40;

export const Node = { digits: 0, shift: 1, high: 2, low: 3, slots: 4 } as const;
export const FANOUT = 32;
export const LEAF_SLOT_WORDS = 2;
export const MAX_INLINE_BYTES = 7;

const DIGIT_BITS = 5;
const INLINE_TAG = 0x80;
const WORD = 2 ** 32;
const SAFE_HIGH_WORD = 2 ** 21;

export function joinIndex(high: number, low: number): Uint64 {
  if (high >>> 0 < SAFE_HIGH_WORD) return high * WORD + (low >>> 0);
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

export function isLeaf(arena: Arena, node: Pointer): boolean {
  return arena.getInt(node, Node.shift) === 0;
}

export function slotWords(arena: Arena, node: Pointer): number {
  return isLeaf(arena, node) ? LEAF_SLOT_WORDS : 1;
}

/** Nodes have room for a power of two of slots. */
export function nodeBytes(slotCount: number, wordsPerSlot: number): number {
  return 4 * (Node.slots + (wordsPerSlot << (32 - Math.clz32(slotCount - 1))));
}

/** The word at which a digit's slot is, or would be. */
export function slotOf(digits: number, digit: number, wordsPerSlot: number): number {
  return Node.slots + wordsPerSlot * countOnes(digits & ~(-1 << digit));
}

/** An index's digit in a node. It is -1 for an index before all of the node's, and FANOUT for one after them. */
export function digitIn(arena: Arena, node: Pointer, high: number, low: number): number {
  const shift = arena.getInt(node, Node.shift);
  const nodeHigh = arena.getInt(node, Node.high);
  if (shift < 32 && high !== nodeHigh) return high >>> 0 < nodeHigh >>> 0 ? -1 : FANOUT;
  const digit =
    shift < 32
      ? (low >>> shift) - (arena.getInt(node, Node.low) >>> shift)
      : (high >>> (shift - 32)) - (nodeHigh >>> (shift - 32));
  return digit < 0 ? -1 : digit < FANOUT ? digit | 0 : FANOUT;
}

/** The shift of the branch that parts a node from an index outside it. */
export function partingShift(arena: Arena, node: Pointer, high: number, low: number): number {
  const highBits = high ^ arena.getInt(node, Node.high);
  const bit = highestBit(highBits === 0 ? low ^ arena.getInt(node, Node.low) : highBits);
  return (highBits === 0 ? 0 : 32) + bit - (bit % DIGIT_BITS);
}

/** An empty node for the indexes around this one, with room for the slots that it is about to get. */
export function createNode(arena: Arena, shift: number, high: number, low: number): Pointer {
  const node = arena.allocate(shift === 0 ? nodeBytes(1, LEAF_SLOT_WORDS) : nodeBytes(2, 1));
  const aboveDigit = (-1 << DIGIT_BITS) << (shift % 32);
  arena.setInt(node, Node.digits, 0);
  arena.setInt(node, Node.shift, shift);
  arena.setInt(node, Node.high, shift < 32 ? high : high & aboveDigit);
  arena.setInt(node, Node.low, shift < 32 ? low & aboveDigit : 0);
  return node;
}

/** From the second word of a leaf's slot: the length of an element that lies in the slot, or else -1. */
export function inlineLength(word: number): number {
  return word < 0 ? (word >>> 24) - INLINE_TAG : -1;
}

/** The allocation of an element that is too long for its slot, or NULL. */
export function spilledAt(arena: Arena, leaf: Pointer, slot: number): Pointer {
  return inlineLength(arena.getInt(leaf, slot + 1)) < 0 ? arena.getPointer(leaf, slot) : NULL;
}

export function readElement(arena: Arena, leaf: Pointer, slot: number, into: Slice): Slice {
  const word = arena.getInt(leaf, slot + 1);
  const length = inlineLength(word);
  const holder = length < 0 ? arena.getPointer(leaf, slot) : leaf;
  const start = byteOffset(holder) + (length < 0 ? 0 : 4 * slot);
  return into.point(arena.block(holder), start, start + (length < 0 ? word : length));
}

/** `spilled` is a copy of an element that is too long for the slot, and otherwise NULL. */
export function writeElement(arena: Arena, leaf: Pointer, slot: number, element: Slice, spilled: Pointer): void {
  arena.setPointer(leaf, slot, spilled);
  arena.setInt(leaf, slot + 1, spilled === NULL ? (INLINE_TAG + element.length) << 24 : element.length);
  if (spilled === NULL) element.copyTo(arena.block(leaf), byteOffset(leaf) + 4 * slot);
}
