import type { Block } from '../protocol/block.ts';
import { parseDouble } from '../protocol/double.ts';
import { Slice } from '../protocol/slice.ts';
import type { Arena } from './arena/arena.ts';
import { byteOffset, type Pointer } from './arena/pointer.ts';
import type { Cut } from './cut.ts';
import * as listpack from './listpack.ts';
import { END, type Position } from './listpack.ts';
import { integerAt, isIntegerAt, readAt, sizeAt, sizeBefore } from './listpack-element.ts';

/** Passing a member costs much less than reading its score, so a search reads only one in so many. */
const SEARCH_STRIDE = 8;

/** Reads and searches listpacks of member, score, member, score, in a sorted set's order. */
export class ScoredListpacks {
  /** How many members lie before the cut that was last sought. */
  rank = 0;
  readonly #arena: Arena;
  readonly #text = new Slice();

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** The score of the member at a position. */
  scoreOf(pack: Pointer, position: Position): number {
    return this.#scoreOf(this.#arena.block(pack), byteOffset(pack) + position);
  }

  /** The first member after a cut, or END. */
  seekCut(pack: Pointer, cut: Cut): Position {
    const block = this.#arena.block(pack);
    const base = byteOffset(pack);
    const length = listpack.count(this.#arena, pack) >> 1;
    const end = base + listpack.byteLength(this.#arena, pack) - 1;
    this.rank = length;
    if (length === 0 || this.#precedes(block, pairBefore(block, end), cut)) return END;
    // The first member after the cut is between these two ranks, and `at` is that of the lower.
    let low = 0;
    let high = length - 1;
    let at = base + listpack.HEADER_BYTES;
    while (low < high) {
      const skipped = Math.min((high - low) >> 1, SEARCH_STRIDE - 1);
      const probe = skipPairs(block, at, skipped);
      if (this.#precedes(block, probe, cut)) {
        low += skipped + 1;
        at = skipPairs(block, probe, 1);
      } else {
        high = low + skipped;
      }
    }
    this.rank = low;
    return (at - base) as Position;
  }

  #precedes(block: Block, at: number, cut: Cut): boolean {
    const score = this.#scoreOf(block, at);
    return score < cut.score || (!(score > cut.score) && cut.followsMember(readAt(block, at, this.#text)));
  }

  #scoreOf(block: Block, memberAt: number): number {
    const at = memberAt + sizeAt(block, memberAt);
    if (!isIntegerAt(block, at)) return parseDouble(readAt(block, at, this.#text)) as number;
    const whole = integerAt(block, at);
    return typeof whole === 'number' ? whole : Number(whole);
  }
}

function skipPairs(block: Block, from: number, count: number): number {
  let at = from;
  for (let i = count * 2; i > 0; i--) at += sizeAt(block, at);
  return at;
}

function pairBefore(block: Block, end: number): number {
  const scoreAt = end - sizeBefore(block, end);
  return scoreAt - sizeBefore(block, scoreAt);
}
