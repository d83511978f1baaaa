import type { Int64 } from '../../../protocol/integer.ts';
import { BACKWARD, FORWARD } from '../../../structures/radix-tree/radix-tree.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import type { Aggregator } from '../aggregators.ts';
import type { Series } from '../series.ts';
import { later, minus, plus } from '../storage/timestamps.ts';
import { Cursor, type Sample, type Scope } from './cursor.ts';
import type { Summary } from './summary.ts';

const NO_SAMPLE: Sample = { time: -1, value: Number.NaN };

/** Summarizes buckets of one series, in any order. */
export class BucketReader {
  readonly cursor: Cursor;
  readonly summary: Summary;
  /** Sees beyond the scope's range, but no NaN. */
  readonly #surroundings: Cursor;
  /** The two samples on either side of the time that was last asked about. */
  #before: Sample | undefined = undefined;
  #after = NO_SAMPLE;
  #start: Int64 = 0;

  /** No sample before `horizon` is looked at. */
  constructor(series: ReadOnly<Series>, scope: Scope, horizon: Int64) {
    const { scanned, surrounding, summary } = series.workspace;
    const { latest, accepts } = scope;
    this.cursor = new Cursor(series, scope, scanned);
    this.summary = summary;
    const to = later(latest?.time ?? series.lastTime, 0);
    const isNumber = (time: Int64, value: number): boolean => !Number.isNaN(value) && (accepts?.(time, value) ?? true);
    this.#surroundings = new Cursor(series, { from: horizon, to, accepts: isNumber, latest }, surrounding);
  }

  /** Starts the summary of a bucket without samples. Only a time-weighted average needs the sample before. */
  begin(start: Int64, isWeighted: boolean): void {
    this.#start = start;
    this.summary.reset();
    if (!isWeighted) return;
    const { time, value } = this.#lookAround(start);
    this.summary.follow(Number(minus(time, start)), value);
  }

  /** Has a variance taken around the cursor's value, which keeps its digits when the mean is large. */
  centreOnCursor(): void {
    if (Number.isFinite(this.cursor.value)) this.summary.centre = this.cursor.value;
  }

  /** Adds the samples from the cursor's up to, but not including, `end`. Returns whether the cursor is at a later one. */
  scan(end: Int64): boolean {
    const { cursor, summary } = this;
    const { samples } = cursor;
    const start = this.#start;
    do {
      const { values, length } = samples;
      let i = cursor.index;
      for (; i < length; i++) {
        const time = samples.timeAt(i);
        if (time >= end) break;
        summary.add(Number(minus(time, start)), values[i]);
      }
      cursor.index = i;
      if (i < length) return true;
    } while (cursor.settle(FORWARD));
    return false;
  }

  /** A time-weighted average reaches to `edge`, which is the bucket's `end` unless the range stops short of that. */
  result(aggregator: Aggregator, end: Int64, edge = end): number {
    const { summary } = this;
    const start = this.#start;
    if (aggregator === 'last' && summary.count === 0) return this.#lookAround(start).value;
    if (aggregator !== 'twa') return summary.result(aggregator);
    this.#lookAround(end);
    const { time, value } = this.#after;
    return summary.averageTowards(Number(minus(edge, start)), Number(minus(time, start)), value);
  }

  /** The times of the samples next to a range, as far as there are any. */
  timesAround(from: Int64, to: Int64): Int64[] {
    const before = this.#lookAround(from);
    this.#lookAround(plus(to, 1));
    return [before, this.#after].filter(({ value }) => !Number.isNaN(value)).map(({ time }) => time);
  }

  /** Finds the last sample before a time, which it returns, and the first from that time on. */
  #lookAround(time: Int64): Sample {
    const before = this.#before;
    const isKnown = before && before.time < time && (this.#after === NO_SAMPLE || time <= this.#after.time);
    if (isKnown) return before;
    const cursor = this.#surroundings;
    const found = (isAtSample: boolean): Sample | undefined =>
      isAtSample ? { time: cursor.time, value: cursor.value } : undefined;
    this.#before = found(cursor.seek(minus(time, 1), BACKWARD)) ?? NO_SAMPLE;
    this.#after = found(cursor.seek(time, FORWARD)) ?? NO_SAMPLE;
    return this.#before;
  }
}
