import { highWord, lowWord } from '../../protocol/integer.ts';
import { UINT64_MAX, type Uint64 } from '../../protocol/uint64.ts';
import type { Arena } from '../arena/arena.ts';
import type { Pointer } from '../arena/pointer.ts';
import { highestBit, lowestBit } from '../bits.ts';
import { digitIn, FANOUT, Node } from './layout.ts';

/** One less than fits, so that an array's length fits too. */
export const MAX_INDEX = UINT64_MAX - 1n;

/** The indexes from one through another, which may be lower. */
export class IndexRange {
  readonly isReversed: boolean;
  readonly #firstHigh: number;
  readonly #firstLow: number;
  readonly #lastHigh: number;
  readonly #lastLow: number;

  constructor(from: Uint64 = 0, to: Uint64 = MAX_INDEX) {
    this.isReversed = from > to;
    const first = this.isReversed ? to : from;
    const last = this.isReversed ? from : to;
    this.#firstHigh = highWord(first) | 0;
    this.#firstLow = lowWord(first);
    this.#lastHigh = highWord(last) | 0;
    this.#lastLow = lowWord(last);
  }

  /** A bit for each slot of a node that may hold indexes of this range. */
  digitsIn(arena: Arena, node: Pointer): number {
    const first = digitIn(arena, node, this.#firstHigh, this.#firstLow);
    const last = digitIn(arena, node, this.#lastHigh, this.#lastLow);
    if (first === FANOUT || last < 0) return 0;
    return arena.getInt(node, Node.digits) & (-1 << Math.max(first, 0)) & (-1 >>> Math.max(FANOUT - 1 - last, 0));
  }

  /** Which of some digits comes first in this direction. */
  firstOf(digits: number): number {
    return this.isReversed ? highestBit(digits) : lowestBit(digits);
  }
}
