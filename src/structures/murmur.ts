import type { Slice } from '../protocol/slice.ts';
import type { Word64 } from './word64.ts';

// The two forms of Austin Appleby's MurmurHash2 that Redis's stored formats depend on.

const MULTIPLIER_HIGH = 0xc6a4a793 | 0;
const MULTIPLIER_LOW = 0x5bd1e995;
/** MurmurHash64A folds the bits from the 47th on into the lowest, which are these of the high half. */
const FOLD_SHIFT = 47 - 32;

/** MurmurHash2, as a signed word. */
export function murmur32({ block, start, end }: Slice, seed: number): number {
  const { view } = block;
  let hash = seed ^ (end - start);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = productLow(view.getInt32(at, true));
    hash = productLow(hash) ^ productLow(word ^ (word >>> 24));
  }
  if (at < end) {
    for (let i = 0; at + i < end; i++) hash ^= view.getUint8(at + i) << (8 * i);
    hash = productLow(hash);
  }
  hash = productLow(hash ^ (hash >>> 13));
  return hash ^ (hash >>> 15);
}

/** MurmurHash64A, worked in 32-bit halves. The register holds the seed, and is given the hash. */
export function murmur64({ block, start, end }: Slice, register: Word64): Word64 {
  const { view } = block;
  let high = productHigh(0, end - start) ^ register.high;
  let low = productLow(end - start) ^ register.low;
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
  return register.set(high, productLow(low) ^ (high >>> FOLD_SHIFT));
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
