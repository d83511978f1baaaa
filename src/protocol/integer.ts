import type { Block } from './block.ts';
import { decodeLatin1, writeLatin1 } from './bytes.ts';

/**
 * A signed 64-bit integer: a number while that is exact, a bigint only beyond. Each value has one
 * form, so `===` and `<` work across the two, and the common case allocates nothing.
 */
export type Int64 = number | bigint;

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);
/** The length of INT64_MIN in decimal. */
export const MAX_INTEGER_CHARS = 20;

const ZERO = 0x30;
const MINUS = 0x2d;
const ALWAYS_SAFE_DIGITS = 15;
const WORD = 2 ** 32;
const SAFE_HIGH_WORD = 2 ** 21;

/** Narrows a bigint to its Int64 form, or returns undefined if it does not fit 64 bits. */
export function toInt64(value: bigint): Int64 | undefined {
  if (value > INT64_MAX || value < INT64_MIN) return undefined;
  const narrow = Number(value);
  return Number.isSafeInteger(narrow) ? narrow : value;
}

/** The sum, or undefined on overflow. */
export function addInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return toInt64(BigInt(a) + BigInt(b));
}

/** Reads an integer in its one canonical spelling: no plus sign, space, leading zero or "-0". */
export function parseInt64({ block, start, end }: { block: Block; start: number; end: number }): Int64 | undefined {
  const { bytes } = block;
  if (end === start || end - start > MAX_INTEGER_CHARS) return undefined;
  const negative = bytes[start] === MINUS;
  const first = negative ? start + 1 : start;
  if (first === end || (bytes[first] === ZERO && end - start > 1)) return undefined;
  let value = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  if (end - first > ALWAYS_SAFE_DIGITS) return toInt64(BigInt(decodeLatin1(bytes, start, end)));
  return negative ? -value : value;
}

/** Writes an integer in decimal and returns the offset after it. */
export function writeDecimal(block: Block, at: number, value: Int64): number {
  const { bytes } = block;
  if (typeof value === 'bigint') return at + writeLatin1(bytes, value.toString(), at);
  if (value < 0) {
    bytes[at] = MINUS;
    return writeDecimal(block, at + 1, -value);
  }
  if (value < 1e9) return writeDigits(bytes, at, value | 0, digitCount(value | 0));
  const high = Math.floor(value / 1e9);
  const middle = writeDigits(bytes, at, high | 0, digitCount(high | 0));
  return writeDigits(bytes, middle, (value - high * 1e9) | 0, 9);
}

/** How many characters a whole number takes, with its sign. */
export function decimalLength(value: number): number {
  return value < 0 ? 1 + digitCount(-value) : digitCount(value);
}

function digitCount(value: number): number {
  let count = 1;
  for (let bound = 10; value >= bound; bound *= 10) count++;
  return count;
}

/** Writes exactly `count` digits of a 32-bit number, and returns the offset after them. */
export function writeDigits(bytes: Uint8Array, at: number, value: number, count: number): number {
  let rest = value | 0;
  for (let i = at + count - 1; i >= at; i--) {
    const quotient = (rest / 10) | 0;
    bytes[i] = ZERO + rest - quotient * 10;
    rest = quotient;
  }
  return at + count;
}

/** Builds an Int64 from its two's-complement halves. */
export function joinWords(high: number, low: number): Int64 {
  if (high === low >> 31) return low;
  if (high > -SAFE_HIGH_WORD && high < SAFE_HIGH_WORD) return high * WORD + (low >>> 0);
  return toInt64((BigInt(high) << 32n) | BigInt(low >>> 0)) as Int64;
}

export function highWord(value: Int64): number {
  return typeof value === 'number' ? Math.floor(value / WORD) | 0 : Number(value >> 32n);
}

export function lowWord(value: Int64): number {
  return typeof value === 'number' ? value | 0 : Number(BigInt.asIntN(32, value));
}
