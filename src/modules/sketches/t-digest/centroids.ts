/** Groups of neighbouring observations, in order: the mean of each, and how many it stands for. */
export interface Centroids {
  readonly means: Float64Array;
  readonly weights: Float64Array;
}

/** How many centroids a digest has room for, as in Redis. */
export function capacityFor(compression: number): number {
  return 6 * compression + 10;
}

/** The centroids of both, in new arrays. Among equal means, the first list's come first. */
export function interleave(a: Centroids, b: Centroids): Centroids {
  const count = a.means.length + b.means.length;
  const [means, weights] = [new Float64Array(count), new Float64Array(count)];
  for (let i = 0, j = 0; i + j < count; ) {
    const isFromA = j === b.means.length || (i < a.means.length && a.means[i] <= b.means[j]);
    means[i + j] = isFromA ? a.means[i] : b.means[j];
    weights[i + j] = isFromA ? a.weights[i] : b.weights[j];
    if (isFromA) i++;
    else j++;
  }
  return { means, weights };
}

/** The centroids of all lists, few enough for a digest of this compression. The lists stay as they are. */
export function combine(lists: readonly Centroids[], compression: number): Centroids {
  const half = lists.length >> 1;
  const all =
    half === 0
      ? { means: lists[0].means.slice(), weights: lists[0].weights.slice() }
      : interleave(combine(lists.slice(0, half), compression), combine(lists.slice(half), compression));
  return isFull(all.means.length, compression) ? compress(all, compression) : all;
}

export function isFull(count: number, compression: number): boolean {
  return count >= capacityFor(compression) - 1;
}

/** Joins neighbours in place, and returns the start of the arrays, which holds the result. */
export function compress(centroids: Centroids, compression: number): Centroids {
  let result = joinNeighbours(centroids, compression);
  // Weights that differ by many orders of magnitude can resist a small compression.
  for (let coarser = compression / 2; isFull(result.means.length, compression); coarser /= 2)
    result = joinNeighbours(result, coarser);
  return result;
}

/**
 * One pass of Dunning's merging digest. A centroid at the quantile q may weigh in proportion to q(1 - q), so those
 * near the ends stay small, and extreme quantiles accurate.
 */
function joinNeighbours({ means, weights }: Centroids, compression: number): Centroids {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const scale = (2 * Math.PI * Math.log(total)) / (compression * total);
  let last = 0;
  let before = 0;
  for (let i = 1; i < means.length; i++) {
    const joined = weights[last] + weights[i];
    const after = before + joined;
    if (joined <= scale * Math.min(before * (total - before), after * (total - after))) {
      means[last] = between(means[last], means[i], weights[i] / joined);
      weights[last] = joined;
    } else {
      before += weights[last++];
      means[last] = means[i];
      weights[last] = weights[i];
    }
  }
  return { means: means.subarray(0, last + 1), weights: weights.subarray(0, last + 1) };
}

/** The number that is a share of the way from `low` up to `high`. It neither overflows nor rounds past them. */
export function between(low: number, high: number, share: number): number {
  return Math.min(high, Math.max(low, low * (1 - share) + high * share));
}
