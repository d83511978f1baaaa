import type { Call } from '../../../engine/dispatch/call.ts';
import type { Args } from '../../../protocol/args.ts';
import type { Int64 } from '../../../protocol/integer.ts';
import type { Direction } from '../../../structures/radix-tree/radix-tree.ts';
import { type Aggregator, aggregatorNamed } from '../aggregators.ts';
import type { Aggregation, RangeQuery } from '../query/select.ts';
import { narrow } from '../storage/timestamps.ts';
import {
  aggregatorsAt,
  boundsAt,
  doubleAt,
  durationAt,
  integerAt,
  refusal,
  timeAt,
  unknownArgument,
} from './arguments.ts';

/** An entry of a Set, or a short array. */
const ITEM_HEAP_BYTES = 96;

export function rangeSyntax(aggregators = 'aggregators'): string {
  return (
    'from-timestamp to-timestamp [LATEST] [FILTER_BY_TS timestamp [timestamp ...]] [FILTER_BY_VALUE min max] ' +
    `[COUNT count] [[ALIGN align] AGGREGATION ${aggregators} bucket-duration [BUCKETTIMESTAMP position] [EMPTY]]`
  );
}

/** Reads the arguments that all range commands share. */
export class RangeOptions {
  wantsLatest = false;
  /** For each key. Without AGGREGATION there are none. */
  readonly aggregators: Aggregator[][] = [];
  readonly query: RangeQuery;
  readonly #call: Call;
  readonly #keyCount: number;
  #limit = Number.POSITIVE_INFINITY;
  #times: Set<Int64> | undefined;
  #values: [min: number, max: number] | undefined;
  #duration: Int64 | undefined;
  #alignIndex: number | undefined;
  #positionIndex: number | undefined;
  #reportsEmpty = false;

  /** `parseOther` takes a command's own option, and returns the index after it, or undefined if there is none. */
  constructor(
    call: Call,
    { start, direction, keyCount = 1 }: { start: number; direction: Direction; keyCount?: number },
    parseOther?: (index: number) => number | undefined,
  ) {
    this.#call = call;
    this.#keyCount = keyCount;
    const { args } = call;
    const bounds = boundsAt(args, start);
    for (let i = start + 2; i < args.count; ) {
      const next: number | undefined = this.#parseOption(args, i) ?? parseOther?.(i);
      if (next === undefined) throw unknownArgument(args, i);
      i = next;
    }
    const aggregation = this.#aggregation(args, start);
    this.query = { ...bounds, direction, limit: this.#limit, accepts: this.#filter(), aggregation };
  }

  #parseOption(args: Args, index: number): number | undefined {
    switch (args.keyword(index)) {
      case 'latest':
        this.wantsLatest = true;
        return index + 1;
      case 'count':
        this.#limit = countAt(args, index + 1);
        return index + 2;
      case 'filter_by_ts':
        return this.#parseTimes(args, index + 1);
      case 'filter_by_value':
        this.#values = valueBoundsAt(args, index + 1);
        return index + 3;
      case 'align':
        this.#alignIndex = index + 1;
        return index + 2;
      case 'aggregation':
        return this.#parseAggregation(args, index + 1);
      case 'buckettimestamp':
        if (!this.#duration) throw refusal('BUCKETTIMESTAMP flag should be the 3rd or 4th flag after AGGREGATION flag');
        this.#positionIndex = index + 1;
        return index + 2;
      case 'empty':
        if (!this.#duration) throw refusal('EMPTY flag should be the 3rd or 5th flag after AGGREGATION flag');
        this.#reportsEmpty = true;
        return index + 1;
      default:
        return undefined;
    }
  }

  #parseTimes(args: Args, start: number): number {
    this.#times = new Set();
    let index = start;
    for (let time = integerAt(args, index); time !== undefined; time = integerAt(args, ++index)) {
      this.#call.heap.borrow(ITEM_HEAP_BYTES);
      this.#times.add(time);
    }
    if (index === start) throw refusal('FILTER_BY_TS one or more arguments are missing');
    return index;
  }

  #parseAggregation(args: Args, start: number): number {
    const end = start + this.#keyCount;
    const mismatch = refusal('the number of AGGREGATION arguments must be equal to numkeys');
    if (start + 1 >= args.count) throw refusal("Couldn't parse AGGREGATION");
    this.aggregators.length = 0;
    for (let i = start; i < end; i++) {
      if (i > start && (i === args.count || integerAt(args, i) !== undefined)) throw mismatch;
      this.#call.heap.borrow(2 * ITEM_HEAP_BYTES);
      this.aggregators.push(aggregatorsAt(args, i));
    }
    if (this.#keyCount > 1 && end < args.count && aggregatorNamed(args.keyword(end))) throw mismatch;
    this.#duration = durationAt(args, end);
    return end + 1;
  }

  #aggregation(args: Args, start: number): Aggregation | undefined {
    const duration = this.#duration;
    const alignIndex = this.#alignIndex;
    if (!duration) {
      if (alignIndex) throw refusal('ALIGN parameter can only be used with AGGREGATION');
      return undefined;
    }
    const alignment = alignIndex ? alignmentAt(args, alignIndex, start) : 0;
    const timeOffset = this.#positionIndex ? offsetAt(args, this.#positionIndex, duration) : 0;
    return { duration, alignment, timeOffset, reportsEmpty: this.#reportsEmpty };
  }

  #filter(): RangeQuery['accepts'] {
    const times = this.#times;
    const values = this.#values;
    if (!times && !values) return undefined;
    return (time, value) => (!values || (value >= values[0] && value <= values[1])) && (!times || times.has(time));
  }
}

function countAt(args: Args, index: number): number {
  if (index === args.count) throw refusal('COUNT argument is missing');
  const count = integerAt(args, index);
  if (count === undefined) throw refusal("Couldn't parse COUNT");
  if (count < 1) throw refusal('Invalid COUNT value');
  return Number(count);
}

function valueBoundsAt(args: Args, index: number): [number, number] {
  if (index + 1 >= args.count) throw refusal('FILTER_BY_VALUE one or more arguments are missing');
  const [min, max] = [doubleAt(args, index), doubleAt(args, index + 1)];
  if (min === undefined) throw refusal("Couldn't parse MIN");
  if (max === undefined) throw refusal("Couldn't parse MAX");
  return [min, max];
}

function alignmentAt(args: Args, index: number, boundsIndex: number): Int64 {
  if (args.is(index, 'start') || args.is(index, '-'))
    return timeAt(args, boundsIndex, 'start alignment can only be used with explicit start timestamp');
  if (args.is(index, 'end') || args.is(index, '+'))
    return timeAt(args, boundsIndex + 1, 'end alignment can only be used with explicit end timestamp');
  return timeAt(args, index, 'unknown ALIGN parameter');
}

function offsetAt(args: Args, index: number, duration: Int64): Int64 {
  const isAny = (...words: string[]): boolean => words.some((word) => args.is(index, word));
  if (isAny('-', 'start', 'low')) return 0;
  if (isAny('+', 'end', 'high')) return duration;
  if (isAny('~', 'mid')) return narrow(BigInt(duration) / 2n);
  throw refusal('unknown BUCKETTIMESTAMP parameter');
}
