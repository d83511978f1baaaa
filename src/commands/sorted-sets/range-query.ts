import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import { type Bound, boundAt, endRank, type RangeKind, startRank } from './range-bounds.ts';

const LIMIT_BY_RANK = new CommandError(
  'ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX',
);
const SCORES_BY_LEX = new CommandError('ERR syntax error, WITHSCORES not supported in combination with BYLEX');

/** What a range command's name settles. The rest is left to its options. */
export interface RangeForm {
  readonly kind: RangeKind | undefined;
  readonly isReversed: boolean | undefined;
  readonly stores: boolean;
}

/** The arguments of ZRANGE or one of its relatives. */
export class RangeQuery {
  readonly isReversed: boolean;
  readonly withScores: boolean = false;
  readonly #min: Bound;
  readonly #max: Bound;
  readonly #offset: number = 0;
  /** Negative for no limit. */
  readonly #limit: number = -1;

  constructor(args: Args, form: RangeForm) {
    const first = form.stores ? 3 : 2;
    let { kind, isReversed } = form;
    for (let i = first + 2; i < args.count; i++) {
      if (!form.stores && args.is(i, 'withscores')) this.withScores = true;
      else if (args.is(i, 'limit') && i + 2 < args.count) {
        this.#offset = args.integer(++i);
        this.#limit = args.integer(++i);
      } else if (isReversed === undefined && args.is(i, 'rev')) isReversed = true;
      else if (!kind && args.is(i, 'bylex')) kind = 'lex';
      else if (!kind && args.is(i, 'byscore')) kind = 'score';
      else throw SYNTAX_ERROR;
    }
    kind ??= 'rank';
    if (kind === 'rank' && this.#limit !== -1) throw LIMIT_BY_RANK;
    if (kind === 'lex' && this.withScores) throw SCORES_BY_LEX;
    this.isReversed = isReversed === true;
    const startsAtMax = this.isReversed && kind !== 'rank';
    this.#min = boundAt(args, startsAtMax ? first + 1 : first, kind, false);
    this.#max = boundAt(args, startsAtMax ? first : first + 1, kind, true);
  }

  /** Returns how many members are asked for, and leaves the set's cursor at the first of them. */
  select(set: ReadOnly<SortedSetValue>): number {
    if (typeof this.#min === 'number') {
      const start = startRank(set, this.#min);
      const count = Math.max(endRank(set, this.#max) - start, 0);
      if (count > 0) set.at(this.isReversed ? set.length - 1 - start : start);
      return count;
    }
    const offset = this.#offset;
    const end = endRank(set, this.#max);
    const start = startRank(set, this.#min);
    const available = offset < 0 ? 0 : Math.max(end - start - offset, 0);
    // The search for the start has left the cursor there.
    if (available > 0 && (this.isReversed || offset > 0)) set.at(this.isReversed ? end - 1 - offset : start + offset);
    return this.#limit < 0 ? available : Math.min(available, this.#limit);
  }
}
