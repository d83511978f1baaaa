import { productError, productSumError } from './exact-product.ts';
import { type FloatFormat, POWERS_OF_TEN, roundHexFloat, scanFloat } from './float-syntax.ts';
import type { Slice } from './slice.ts';

const DOUBLE: FloatFormat = { precisionBits: 53, minExponent: -1074 };
const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
/** From here on, another digit might not be exact. */
const FULL_HEAD = 1e14;
const TIE_MARGIN = 1e-6;

/** Reads a score or other float argument: strtod's syntax, but no NaN, no space and nothing out of range. */
export function parseDouble(text: Slice): number | undefined {
  const plain = parsePlainDecimal(text);
  return Number.isNaN(plain) ? parseAnyDouble(text) : plain;
}

/** Reads nearly every `[-]digits[.digits]` without making a string. Anything else is NaN. */
export function parsePlainDecimal(text: Slice): number {
  const short = parseShortDecimal(text);
  return Number.isNaN(short) ? parseLongDecimal(text) : short;
}

/** Reads `[-]digits[.digits]` where one division of exact doubles gives the answer. Anything else is NaN. */
export function parseShortDecimal({ block, start, end }: Slice): number {
  if (end - start > POWERS_OF_TEN.length) return Number.NaN;
  const { bytes } = block;
  const negative = start < end && bytes[start] === MINUS;
  const first = negative ? start + 1 : start;
  let units = 0;
  let places = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) units = units * 10 + digit;
    else if (bytes[at] === POINT && places === 0 && at + 1 < end) places = end - at - 1;
    else return Number.NaN;
  }
  if (first === end || units > Number.MAX_SAFE_INTEGER) return Number.NaN;
  return (negative ? -units : units) / POWERS_OF_TEN[places];
}

/**
 * Reads the same syntax with more digits than a double holds, as a printed score has, by keeping what
 * the division rounds off. Anything else is NaN, and so is a value too near a tie between two doubles.
 */
function parseLongDecimal({ block: { bytes }, start, end }: Slice): number {
  if (end === start || end - start > POWERS_OF_TEN.length) return Number.NaN;
  const negative = bytes[start] === MINUS;
  let head = 0;
  let tail = 0;
  let tailScale = 1;
  let places = 0;
  for (let at = negative ? start + 1 : start; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (bytes[at] === POINT && places === 0 && at + 1 < end) places = end - at - 1;
    else if (digit < 0 || digit > 9) return Number.NaN;
    else if (head < FULL_HEAD) head = head * 10 + digit;
    else {
      tail = tail * 10 + digit;
      tailScale *= 10;
    }
  }
  const scale = POWERS_OF_TEN[places];
  const units = head * tailScale + tail;
  const quotient = units / scale;
  const remainder = units - quotient * scale - productError(quotient, scale) + productSumError(head, tailScale, tail);
  const correction = remainder / scale;
  const value = quotient + correction * (1 + TIE_MARGIN);
  if (head === 0 || value !== quotient + correction * (1 - TIE_MARGIN)) return Number.NaN;
  return negative ? -value : value;
}

function parseAnyDouble(text: Slice): number | undefined {
  const syntax = scanFloat(text);
  if (!syntax) return undefined;
  const sign = syntax.negative ? -1 : 1;
  if (syntax.kind === 'infinity') return sign * Infinity;
  if (syntax.digits === '') return sign * 0;
  let magnitude: number;
  if (syntax.kind === 'hex') {
    const { significand, exponent } = roundHexFloat(syntax, DOUBLE);
    magnitude = Number(significand) * 2 ** exponent;
  } else {
    magnitude = Math.abs(Number(text.toString()));
  }
  return magnitude === 0 || magnitude === Infinity ? undefined : sign * magnitude;
}
