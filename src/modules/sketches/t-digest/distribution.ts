import { between, type Centroids } from './centroids.ts';

/** What a digest knows of its observations. */
export interface Summary extends Centroids {
  readonly min: number;
  readonly max: number;
  readonly totalWeight: number;
}

/**
 * The observations' values over their ranks, as a line through points. A single observation is a level step of
 * width 1, and so are the least and the greatest. A heavier centroid is one point, at the middle of its ranks.
 */
export class Distribution {
  readonly #ranks: Float64Array;
  readonly #values: Float64Array;
  #count = 0;

  /** There must be an observation. */
  constructor({ means, weights, min, max, totalWeight }: Summary) {
    this.#ranks = new Float64Array(2 * means.length + 4);
    this.#values = new Float64Array(2 * means.length + 4);
    const lastRank = Math.max(1, totalWeight - 1);
    const inner = (rank: number): number => Math.min(Math.max(rank, 1), lastRank);
    this.#add(0, min);
    this.#add(1, min);
    for (let i = 0, before = 0; i < means.length; before += weights[i++]) {
      if (weights[i] > 1) {
        this.#add(inner(before + weights[i] / 2), means[i]);
      } else {
        this.#add(inner(before), means[i]);
        this.#add(inner(before + 1), means[i]);
      }
    }
    this.#add(lastRank, max);
    this.#add(totalWeight, max);
  }

  /** The value that has `rank` observations below it. */
  valueAt(rank: number): number {
    const [ranks, values] = [this.#ranks, this.#values];
    const next = this.#countWhile((i) => ranks[i] <= rank);
    if (next === this.#count) return values[next - 1];
    return between(values[next - 1], values[next], (rank - ranks[next - 1]) / (ranks[next] - ranks[next - 1]));
  }

  /** How many observations are below a value, counting half of those that equal it. */
  rankOf(value: number): number {
    const [ranks, values] = [this.#ranks, this.#values];
    const first = this.#countWhile((i) => values[i] < value);
    const next = this.#countWhile((i) => values[i] <= value);
    if (first < next) return (ranks[first] + ranks[next - 1]) / 2;
    if (next === 0) return 0;
    if (next === this.#count) return ranks[next - 1];
    const [low, high] = [values[next - 1], values[next]];
    const share = Number.isFinite(high - low)
      ? (value - low) / (high - low)
      : (value / 2 - low / 2) / (high / 2 - low / 2);
    return between(ranks[next - 1], ranks[next], share);
  }

  #add(rank: number, value: number): void {
    this.#ranks[this.#count] = rank;
    this.#values[this.#count++] = value;
  }

  /** How many points pass a test that holds up to some point. */
  #countWhile(passes: (index: number) => boolean): number {
    let low = 0;
    for (let high = this.#count; low < high; ) {
      const middle = (low + high) >>> 1;
      if (passes(middle)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** The mean of the observations between two quantiles, each rounded outwards to a whole observation. */
export function trimmedMean({ means, weights, totalWeight }: Summary, low: number, high: number): number {
  const [from, to] = [Math.floor(low * totalWeight), Math.ceil(high * totalWeight)];
  const meanIn = (unit: number): number => {
    let sum = 0;
    for (let i = 0, before = 0; i < means.length; before += weights[i++])
      sum += (means[i] / unit) * Math.max(0, Math.min(to, before + weights[i]) - Math.max(from, before));
    return (sum / (to - from)) * unit;
  };
  const mean = meanIn(1);
  // The sum of huge values overflows, though their mean does not.
  return Number.isFinite(mean) ? mean : meanIn(2 ** 64);
}
