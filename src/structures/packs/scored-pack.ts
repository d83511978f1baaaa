import type { Block } from '../../protocol/block.ts';
import { parseDouble } from '../../protocol/double.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import type { Cut } from '../rank-tree/cut.ts';
import * as leanPack from './lean-pack.ts';
import { END, type Position, pass } from './lean-pack.ts';
import { bodySizeAt, integerAt, isIntegerAt, readAt } from './listpack-element.ts';

/** Passing a member costs much less than reading its score, so a search reads only one in so many. */
const SEARCH_STRIDE = 16;

/** Reads and searches lean packs of member, score, member, score, in a sorted set's order. */
export class ScoredPacks {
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
    const length = leanPack.count(this.#arena, pack) >> 1;
    // The first member after the cut is between these two ranks, and `at` is that of the lower.
    let low = 0;
    let high = length;
    let at = base + leanPack.HEADER_BYTES;
    while (low < high) {
      const skipped = Math.min((high - low) >> 1, SEARCH_STRIDE - 1);
      const probe = pass(block, at, skipped * 2);
      if (this.#precedes(block, probe, cut)) {
        low += skipped + 1;
        at = pass(block, probe, 2);
      } else {
        high = low + skipped;
      }
    }
    this.rank = low;
    return low === length ? END : ((at - base) as Position);
  }

  #precedes(block: Block, at: number, cut: Cut): boolean {
    const score = this.#scoreOf(block, at);
    return score < cut.score || (!(score > cut.score) && cut.followsMember(readAt(block, at, this.#text)));
  }

  #scoreOf(block: Block, memberAt: number): number {
    const at = memberAt + bodySizeAt(block, memberAt);
    if (!isIntegerAt(block, at)) return parseDouble(readAt(block, at, this.#text)) as number;
    const whole = integerAt(block, at);
    return typeof whole === 'number' ? whole : Number(whole);
  }
}
