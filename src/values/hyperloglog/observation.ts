import type { Slice } from '../../protocol/slice.ts';

export const INDEX_BITS = 14;
export const REGISTER_COUNT = 1 << INDEX_BITS;
/** The bits of a hash that are left once a register is chosen. */
export const PATTERN_BITS = 64 - INDEX_BITS;

const SEED = 0xadc83b19 | 0;
const MULTIPLIER_HIGH = 0xc6a4a793 | 0;
const MULTIPLIER_LOW = 0x5bd1e995;
/** MurmurHash folds the bits from the 47th on into the lowest, which are these of the high half. */
const FOLD_SHIFT = 47 - 32;

/**
 * What an element tells a HyperLogLog: a register in the low bits, and above them its rank, the place
 * of the first set bit in the rest of its hash. The hash is MurmurHash64A, worked in 32-bit halves.
 */
export function observe({ block, start, end }: Slice): number {
  const { view } = block;
  let high = productHigh(0, end - start);
  let low = productLow(end - start) ^ SEED;
  for (let at = start; at < end; at += 8) {
    if (at + 8 <= end) {
      const wordLow = view.getInt32(at, true);
      const mixedHigh = productHigh(view.getInt32(at + 4, true), wordLow);
      const mixedLow = productLow(wordLow) ^ (mixedHigh >>> FOLD_SHIFT);
      high ^= productHigh(mixedHigh, mixedLow);
      low ^= productLow(mixedLow);
    } else {
      for (let i = 0; at + i < end; i++) {
        if (i < 4) low ^= view.getUint8(at + i) << (8 * i);
        else high ^= view.getUint8(at + i) << (8 * (i - 4));
      }
    }
    high = productHigh(high, low);
    low = productLow(low);
  }
  low ^= high >>> FOLD_SHIFT;
  high = productHigh(high, low);
  low = productLow(low) ^ (high >>> FOLD_SHIFT);

  const pattern = low >>> INDEX_BITS;
  const zeros = pattern !== 0 ? trailingZeros(pattern) : 32 - INDEX_BITS + trailingZeros(high);
  return ((zeros + 1) << INDEX_BITS) | (low & (REGISTER_COUNT - 1));
}

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & (word - 1));
}

// The halves of a 64-bit number times the multiplier.

function productLow(low: number): number {
  return Math.imul(low, MULTIPLIER_LOW);
}

function productHigh(high: number, low: number): number {
  // A double is too short for the whole product, but with its exact low half taken off it rounds to the carry.
  const carry = ((low >>> 0) * MULTIPLIER_LOW - (productLow(low) >>> 0)) / 2 ** 32 + 0.5;
  return ((carry | 0) + Math.imul(high, MULTIPLIER_LOW) + Math.imul(low, MULTIPLIER_HIGH)) | 0;
}
