/** A duration keeps this many leading bits, which is better than 1%. */
const KEPT_BITS = 8;
const BUCKETS_PER_DOUBLING = 1 << (KEPT_BITS - 1);
/** Anything slower counts as a second, as in Redis. */
const MAX_NS = 1_000_000_000;

/** Counts durations in buckets that widen as they go, so that recording one is a shift and an increment. */
export class LatencyHistogram {
  readonly #counts = new Float64Array(bucketOf(MAX_NS) + 1);

  get count(): number {
    return this.#counts.reduce((sum, count) => sum + count, 0);
  }

  record(durationUs: number): void {
    this.#counts[bucketOf(Math.min(durationUs * 1000, MAX_NS) | 0)]++;
  }

  /** The duration that this percentage of the recorded ones did not exceed. */
  percentileNs(percent: number): number {
    let missing = Math.max(1, Math.round((this.count * percent) / 100));
    let bucket = -1;
    while (missing > 0 && bucket < this.#counts.length - 1) missing -= this.#counts[++bucket];
    return highestNsIn(bucket);
  }

  /** How many took less than this, which is exact for a power of two. */
  countBelow(durationNs: number): number {
    return this.#counts.subarray(0, bucketOf(durationNs)).reduce((sum, count) => sum + count, 0);
  }
}

function bucketOf(durationNs: number): number {
  const shift = Math.max(0, 32 - KEPT_BITS - Math.clz32(durationNs));
  return shift * BUCKETS_PER_DOUBLING + (durationNs >>> shift);
}

function highestNsIn(bucket: number): number {
  const shift = Math.max(0, Math.floor(bucket / BUCKETS_PER_DOUBLING) - 1);
  return (bucket - shift * BUCKETS_PER_DOUBLING + 1) * 2 ** shift - 1;
}
