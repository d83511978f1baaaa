import { PATTERN_BITS, REGISTER_COUNT } from './observation.ts';

// The improved estimator of Ertl, "New cardinality estimation algorithms for HyperLogLog sketches".

const ALPHA = 0.5 / Math.LN2;

/** Counts registers by their rank. A corrupt string can hold any that six bits can. */
export function newHistogram(): Int32Array {
  return new Int32Array(64);
}

export function estimate(histogram: Int32Array): number {
  let denominator = REGISTER_COUNT * tau(1 - histogram[PATTERN_BITS + 1] / REGISTER_COUNT);
  for (let rank = PATTERN_BITS; rank > 0; rank--) denominator = (denominator + histogram[rank]) / 2;
  denominator += REGISTER_COUNT * sigma(histogram[0] / REGISTER_COUNT);
  return Math.round((ALPHA * REGISTER_COUNT * REGISTER_COUNT) / denominator);
}

/** The estimate for registers that take one byte each. */
export function estimateFrom(ranks: Uint8Array): number {
  const histogram = newHistogram();
  for (let i = 0; i < REGISTER_COUNT; i++) histogram[ranks[i]]++;
  return estimate(histogram);
}

/** Corrects for the share of registers that are still empty. */
function sigma(share: number): number {
  if (share === 1) return Infinity;
  let sum = share;
  for (let power = share * share, weight = 1; sum + power * weight !== sum; power *= power, weight *= 2) {
    sum += power * weight;
  }
  return sum;
}

/** Corrects for the registers that are full, given the share that are not. */
function tau(share: number): number {
  if (share === 0 || share === 1) return 0;
  let sum = 1 - share;
  for (let root = Math.sqrt(share), weight = 0.5; ; root = Math.sqrt(root), weight /= 2) {
    const next = sum - (1 - root) ** 2 * weight;
    if (next === sum) return sum / 3;
    sum = next;
  }
}
