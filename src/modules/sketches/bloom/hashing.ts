import type { Slice } from '../../../protocol/slice.ts';
import { murmur32, murmur64 } from '../../../structures/murmur.ts';
import type { Word64 } from '../../../structures/word64.ts';

/** Which bits of a layer stand for an item. That is part of a stored format. */
export interface Hashing {
  /** Puts an item's two hashes into the registers. */
  hash(item: Slice, first: Word64, second: Word64): void;
  bitFor(first: Word64, second: Word64, probe: number, bitCount: number): number;
}

export const WIDE_HASHING: Hashing = {
  hash(item, first, second) {
    murmur64(item, first.set(0xc6a4a793, 0x5bd1e995));
    murmur64(item, second.set(first.high, first.low));
  },
  bitFor: evenlySpacedBit,
};

/** For filters that the first versions of Redis's module created. */
export const NARROW_HASHING: Hashing = {
  hash(item, first, second) {
    first.set(0, murmur32(item, 0x9747b28c));
    second.set(0, murmur32(item, first.low));
  },
  bitFor: evenlySpacedBit,
};

/** `(first + probe * second) % bitCount` in 64 bits. */
function evenlySpacedBit(first: Word64, second: Word64, probe: number, bitCount: number): number {
  const lowest = (first.low & 0xffff) + Math.imul(probe, second.low & 0xffff);
  const middle = (first.low >>> 16) + Math.imul(probe, second.low >>> 16) + (lowest >>> 16);
  const high = (first.high + Math.imul(probe, second.high) + (middle >>> 16)) >>> 0;
  if (bitCount < 2 ** 30) return smallRemainder(high, (middle << 16) | (lowest & 0xffff), bitCount | 0);
  // Dividing in two steps keeps the doubles exact.
  return remainder(remainder(high * 2 ** 16 + (middle & 0xffff), bitCount) * 2 ** 16 + (lowest & 0xffff), bitCount);
}

/** A double's quotient is inexact, but so near that what it leaves fits 32 bits, and integers can finish the job. */
function smallRemainder(high: number, low: number, divisor: number): number {
  const quotient = ((high * 2 ** 32 + (low >>> 0)) / divisor) | 0;
  const rest = (((low - Math.imul(quotient, divisor)) | 0) % divisor) | 0;
  return (rest + ((rest >> 31) & divisor)) | 0;
}

/** The operator `%` is a slow library call for numbers past 32 bits. */
function remainder(dividend: number, divisor: number): number {
  return dividend - Math.floor(dividend / divisor) * divisor;
}
