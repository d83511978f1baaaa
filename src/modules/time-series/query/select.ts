import { CommandError } from '../../../protocol/command-error.ts';
import { INT64_MAX, type Int64 } from '../../../protocol/integer.ts';
import { type Direction, FORWARD } from '../../../structures/radix-tree/radix-tree.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import type { Aggregator } from '../aggregators.ts';
import type { Series } from '../series.ts';
import { type Buckets, bucketStart, earlier, later, minus, plus } from '../storage/timestamps.ts';
import { BucketReader } from './bucket-reader.ts';
import { Cursor, type Sample, type Scope } from './cursor.ts';

const MAX_EMPTY_VALUES = 5_000_000;
const TOO_MANY_EMPTY = new CommandError(
  `ERR TSDB: EMPTY would report more than ${MAX_EMPTY_VALUES} values: narrow the range, or use COUNT or longer buckets`,
);

export interface Aggregation extends Buckets {
  /** How far into its bucket a result's time lies. */
  readonly timeOffset: Int64;
  readonly reportsEmpty: boolean;
}

export interface RangeQuery extends Omit<Scope, 'latest'> {
  readonly direction: Direction;
  readonly limit: number;
  readonly aggregation?: Aggregation;
}

/** Takes a time with a value for each aggregator, or just one. They are borrowed. Returns whether to go on. */
export type RowSink = (time: Int64, values: Float64Array) => boolean;

/** Runs one command's query, on one series after another. */
export class Selection {
  readonly #query: RangeQuery;
  #emptyValuesLeft = MAX_EMPTY_VALUES;
  readonly #value = new Float64Array(1);

  constructor(query: RangeQuery) {
    this.#query = query;
  }

  /** Returns the number of rows. */
  run(series: ReadOnly<Series>, latest: Sample | undefined, aggregators: readonly Aggregator[], sink: RowSink): number {
    const { direction, limit, accepts, aggregation } = this.#query;
    const from = later(this.#query.from, series.horizon);
    const to = earlier(this.#query.to, latest?.time ?? series.lastTime);
    if (from > to) return 0;
    const scope = { from, to, accepts, latest };
    if (aggregation) return this.#aggregate(series, scope, aggregation, aggregators, sink);

    const cursor = new Cursor(series, scope, series.workspace.scanned);
    let rows = 0;
    for (let more = cursor.seek(direction === FORWARD ? from : to, direction); more; more = cursor.step(direction)) {
      this.#value[0] = cursor.value;
      const goesOn = sink(cursor.time, this.#value);
      if (++rows === limit || !goesOn) break;
    }
    return rows;
  }

  #aggregate(
    series: ReadOnly<Series>,
    scope: Scope,
    aggregation: Aggregation,
    aggregators: readonly Aggregator[],
    sink: RowSink,
  ): number {
    const { direction, limit } = this.#query;
    const { duration, timeOffset, reportsEmpty } = aggregation;
    const isForward = direction === FORWARD;
    const from = reportsEmpty ? later(scope.from, firstTimeOf(series, scope)) : scope.from;
    const { to } = scope;
    if (from > to) return 0;
    if (reportsEmpty) this.#chargeForEmpty(Number(minus(to, from)) / Number(duration), series, aggregators);

    const reader = new BucketReader(series, scope, series.horizon);
    const { cursor, summary } = reader;
    const isWeighted = aggregators.includes('twa');
    const values = new Float64Array(aggregators.length);
    let rows = 0;
    // A time in the next bucket that may be reported. The cursor waits at the next sample.
    let next = isForward ? from : to;
    let hasSample = cursor.seek(next, direction);
    while (reportsEmpty ? next >= from && next <= to : hasSample) {
      const start = bucketStart(aggregation, reportsEmpty ? next : cursor.time);
      const end = plus(start, duration);
      const origin = later(start, scope.from);
      next = isForward ? end : minus(start, 1);
      reader.begin(origin, isWeighted);
      if (hasSample && cursor.time >= start && cursor.time < end) {
        if (!isForward) cursor.seek(origin, FORWARD);
        reader.centreOnCursor();
        hasSample = reader.scan(end);
        if (!isForward) hasSample = cursor.seek(next, direction);
      }
      if (!reportsEmpty && !aggregators.some((aggregator) => summary.hasSamplesFor(aggregator))) continue;
      for (let i = 0; i < values.length; i++)
        values[i] = reader.result(aggregators[i], earlier(end, plus(to, 1)), earlier(end, to));
      const time = plus(later(start, 0), timeOffset);
      const goesOn = sink(typeof time === 'number' ? time : earlier(time, INT64_MAX), values);
      if (++rows === limit || !goesOn) break;
    }
    return rows;
  }

  /** Two samples far apart could otherwise ask for any number of buckets. */
  #chargeForEmpty(buckets: number, series: ReadOnly<Series>, aggregators: readonly Aggregator[]): void {
    this.#emptyValuesLeft -= Math.max(0, Math.min(buckets, this.#query.limit) - series.length) * aggregators.length;
    if (this.#emptyValuesLeft < 0) throw TOO_MANY_EMPTY;
  }
}

/** The time of the first sample within the retention that passes the filter. */
export function firstTimeOf(series: ReadOnly<Series>, { accepts, latest }: Partial<Scope> = {}): Int64 {
  const scope = { from: series.horizon, to: latest?.time ?? series.lastTime, accepts, latest };
  const cursor = new Cursor(series, scope, series.workspace.scanned);
  return cursor.seek(scope.from, FORWARD) ? cursor.time : plus(scope.to, 1);
}
