import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { parseDouble } from '../../protocol/double.ts';
import { scanFloat } from '../../protocol/float-syntax.ts';
import { Slice } from '../../protocol/slice.ts';
import { Cut } from '../../structures/rank-tree/cut.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';

const BAD_SCORE = new CommandError('ERR min or max is not a float');
const BAD_MEMBER = new CommandError('ERR min or max not valid string range item');

const EXCLUSIVE = 0x28;
const INCLUSIVE = 0x5b;
const BEFORE_ALL = new Cut(-Infinity, undefined, false);
const AFTER_ALL = new Cut(Infinity, undefined, true);

export type RangeKind = 'rank' | 'score' | 'lex';

/** One end of a range: a rank, which counts from the end if negative, or a cut. */
export type Bound = number | Cut;

export function boundAt(args: Args, index: number, kind: RangeKind, isMax: boolean): Bound {
  if (kind === 'rank') return args.integer(index);
  const text = args.at(index);
  return kind === 'score' ? scoreCut(text, isMax) : memberCut(text, isMax);
}

/** The rank at which a range starts. */
export function startRank(set: ReadOnly<SortedSetValue>, min: Bound): number {
  if (typeof min === 'number') return min < 0 ? Math.max(set.length + min, 0) : min;
  return set.countBefore(min);
}

/** The rank just past a range. */
export function endRank(set: ReadOnly<SortedSetValue>, max: Bound): number {
  if (typeof max === 'number') return max < 0 ? set.length + max + 1 : Math.min(max + 1, set.length);
  return max === AFTER_ALL ? set.length : set.countBefore(max);
}

function scoreCut(text: Slice, isMax: boolean): Cut {
  if (isMax ? text.is('+inf') : text.is('-inf')) return isMax ? AFTER_ALL : BEFORE_ALL;
  const isExclusive = text.length > 0 && text.byteAt(0) === EXCLUSIVE;
  const number = isExclusive ? withoutMark(text) : text;
  return new Cut(parseDouble(number) ?? parseLoosely(number), undefined, isMax !== isExclusive);
}

/** Redis takes more as a bound than as a score: nothing at all, leading space, and numbers out of range. */
function parseLoosely(text: Slice): number {
  const [beforeNul] = text.toString().split('\0', 1);
  if (beforeNul === '') return 0;
  const trimmed = Slice.of(beforeNul.replace(/^[ \t-\r]+/, ''));
  const syntax = scanFloat(trimmed);
  if (!syntax) throw BAD_SCORE;
  const isHuge = syntax.exponent + syntax.digits.length * (syntax.kind === 'hex' ? 4 : 1) > 0;
  return parseDouble(trimmed) ?? (isHuge ? Infinity : 0) * (syntax.negative ? -1 : 1);
}

function memberCut(text: Slice, isMax: boolean): Cut {
  if (text.is('-')) return BEFORE_ALL;
  if (text.is('+')) return AFTER_ALL;
  const mark = text.length > 0 ? text.byteAt(0) : 0;
  if (mark !== EXCLUSIVE && mark !== INCLUSIVE) throw BAD_MEMBER;
  return new Cut(Number.NaN, withoutMark(text), isMax === (mark === INCLUSIVE));
}

function withoutMark({ block, start, end }: Slice): Slice {
  return new Slice(block, start + 1, end);
}
