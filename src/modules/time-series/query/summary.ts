import type { Aggregator } from '../aggregators.ts';

/** Scaled by this, no sum of doubles overflows. */
export const SUM_SCALE = 2 ** -64;
export const SUMMARY_DOUBLES = 14;

/**
 * What every aggregator needs to know of the samples in one bucket, which are added in order of time. Times count
 * from the bucket's start.
 */
export class Summary {
  /** Samples other than NaN. Nothing below includes NaN. */
  count = 0;
  nanCount = 0;
  sum = 0;
  scaledSum = 0;
  min = Number.MAX_VALUE;
  max = -Number.MAX_VALUE;
  first = Number.NaN;
  /** Until a sample is added, these are of the one before the bucket, if that is known. */
  last = Number.NaN;
  lastAt = 0;
  /** A variance is taken of the distances from this value. The nearer it is to the mean, the fewer digits are lost. */
  centre = 0;
  distanceSum = 0;
  squareSum = 0;
  /** Under the lines between the samples, from `areaStart` to `lastAt`. */
  area = 0;
  areaStart = 0;

  reset(): this {
    this.count = this.nanCount = this.sum = this.scaledSum = this.lastAt = 0;
    this.centre = this.distanceSum = this.squareSum = this.area = this.areaStart = 0;
    this.first = this.last = Number.NaN;
    this.min = Number.MAX_VALUE;
    this.max = -Number.MAX_VALUE;
    return this;
  }

  /** Notes the last sample before the bucket. */
  follow(at: number, value: number): void {
    this.lastAt = at;
    this.last = value;
  }

  add(at: number, value: number): void {
    if (Number.isNaN(value)) {
      this.nanCount++;
      return;
    }
    if (this.count++ === 0) this.#begin(at, value);
    else this.area += ((this.last + value) * (at - this.lastAt)) / 2;
    this.last = value;
    this.lastAt = at;
    this.sum += value;
    this.scaledSum += value * SUM_SCALE;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    const distance = value - this.centre;
    this.distanceSum += distance;
    this.squareSum += distance * distance;
  }

  /** Whether the bucket has a sample that the aggregator takes. */
  hasSamplesFor(aggregator: Aggregator): boolean {
    if (aggregator === 'countnan') return this.nanCount > 0;
    return this.count > 0 || (aggregator === 'countall' && this.nanCount > 0);
  }

  /** The time-weighted average up to `end`, on a line that goes on to the first sample after the bucket. */
  averageTowards(end: number, nextAt: number, next: number): number {
    if (Number.isNaN(next)) return this.result('twa');
    const atEnd = this.#between(end, nextAt, next);
    if (this.count === 0) return (this.#between(0, nextAt, next) + atEnd) / 2;
    if (end === this.areaStart) return this.last;
    return (this.area + ((this.last + atEnd) * (end - this.lastAt)) / 2) / (end - this.areaStart);
  }

  result(aggregator: Aggregator): number {
    const { count } = this;
    switch (aggregator) {
      case 'count':
        return count;
      case 'countnan':
        return this.nanCount;
      case 'countall':
        return count + this.nanCount;
      case 'sum':
        return this.sum;
      case 'last':
        return this.last;
    }
    if (count === 0) return Number.NaN;
    switch (aggregator) {
      case 'min':
      case 'max':
      case 'first':
        return this[aggregator];
      case 'range':
        return this.max - this.min;
      case 'avg':
        return Number.isFinite(this.sum) ? this.sum / count : this.scaledSum / count / SUM_SCALE;
      case 'twa':
        return this.lastAt === this.areaStart ? this.last : this.area / (this.lastAt - this.areaStart);
      case 'var.p':
        return this.#variance(count);
      case 'var.s':
        return this.#variance(count - 1);
      case 'std.p':
        return Math.sqrt(this.#variance(count));
      case 'std.s':
        return Math.sqrt(this.#variance(count - 1));
    }
  }

  /** Takes SUMMARY_DOUBLES places. */
  store(doubles: Float64Array, start: number): void {
    let at = start;
    doubles[at++] = this.count;
    doubles[at++] = this.nanCount;
    doubles[at++] = this.sum;
    doubles[at++] = this.scaledSum;
    doubles[at++] = this.min;
    doubles[at++] = this.max;
    doubles[at++] = this.first;
    doubles[at++] = this.last;
    doubles[at++] = this.lastAt;
    doubles[at++] = this.centre;
    doubles[at++] = this.distanceSum;
    doubles[at++] = this.squareSum;
    doubles[at++] = this.area;
    doubles[at] = this.areaStart;
  }

  load(doubles: Float64Array, start: number): this {
    let at = start;
    this.count = doubles[at++];
    this.nanCount = doubles[at++];
    this.sum = doubles[at++];
    this.scaledSum = doubles[at++];
    this.min = doubles[at++];
    this.max = doubles[at++];
    this.first = doubles[at++];
    this.last = doubles[at++];
    this.lastAt = doubles[at++];
    this.centre = doubles[at++];
    this.distanceSum = doubles[at++];
    this.squareSum = doubles[at++];
    this.area = doubles[at++];
    this.areaStart = doubles[at];
    return this;
  }

  #begin(at: number, value: number): void {
    this.first = this.min = this.max = value;
    if (Number.isNaN(this.last)) this.areaStart = at;
    else this.area = ((this.#between(0, at, value) + value) * at) / 2;
  }

  /** The value at a time on the line from the last sample to another. */
  #between(at: number, otherAt: number, other: number): number {
    return this.last + ((at - this.lastAt) * (other - this.last)) / (otherAt - this.lastAt);
  }

  #variance(divisor: number): number {
    if (this.count === 1) return 0;
    return Math.max(0, this.squareSum - (this.distanceSum * this.distanceSum) / this.count) / divisor;
  }
}
