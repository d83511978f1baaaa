import type { Slice } from '../../protocol/slice.ts';
import { advance, type Pointer } from '../arena/pointer.ts';

// A radix tree keeps records in the order of their keys. A record holds its own key, so a branch stores only the depth
// at which its children differ, and one record can be in several trees.
//
//     tree:    | root link | records: 4 | branches: 4 |      zeroed when empty, inside its owner
//     branch:  | depth: 4 | children: 4 | links, in order |
//     link:    | symbol × 2, plus 1 if it leads to a branch: 4 | pointer: 4 |
//     record:  | the owner's fields | key, packed |
//
// A symbol is a key's byte plus one, or 0 past its end.

export const LABEL = 0;
export const TARGET = 1;
export const RECORDS = 2;
export const BRANCHES = 3;
export const DEPTH = 0;
export const CHILDREN = 1;
export const LINK_BYTES = 8;
export const TO_BRANCH = 1;
/** Where equal keys differ: deeper than any branch. */
export const NOWHERE = 2 ** 31 - 1;

export function symbolAt(key: Slice, depth: number): number {
  return depth < key.length ? key.byteAt(depth) + 1 : 0;
}

export function firstDifference(a: Slice, b: Slice): number {
  const shared = Math.min(a.length, b.length);
  const mine = a.block.view;
  const theirs = b.block.view;
  let depth = 0;
  while (depth + 4 <= shared && mine.getInt32(a.start + depth, true) === theirs.getInt32(b.start + depth, true))
    depth += 4;
  for (; depth < shared; depth++) if (a.byteAt(depth) !== b.byteAt(depth)) return depth;
  return a.length === b.length ? NOWHERE : shared;
}

export function linkAt(branch: Pointer, index: number): Pointer {
  return advance(branch, LINK_BYTES * (index + 1));
}

/** How many children come before a key's symbol, in the branch at a word of its page. */
export function rankIn(words: Int32Array, branch: number, key: Slice): number {
  const label = symbolAt(key, words[branch + DEPTH]) << 1;
  let low = 0;
  let high = words[branch + CHILDREN];
  // Streams grow at their end, so the last child is tried first.
  for (let middle = high - 1; low < high; middle = (low + high) >> 1) {
    const found = words[branch + 2 * (middle + 1)] & ~TO_BRANCH;
    if (found === label) return middle;
    if (found < label) low = middle + 1;
    else high = middle;
  }
  return low;
}
