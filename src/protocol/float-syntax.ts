import { MAX_STRING_LENGTH } from './bytes.ts';
import type { Slice } from './slice.ts';

/** A number as C's strtod reads it: `digits` times a power of ten or, for hex digits, of two. */
export interface FloatSyntax {
  kind: 'decimal' | 'hex' | 'infinity';
  negative: boolean;
  /** Without leading zeros, so empty for zero. */
  digits: string;
  exponent: number;
}

/** The value `significand * 2 ** exponent`. */
export interface BinaryFloat {
  significand: bigint;
  exponent: number;
}

/** An IEEE 754 format: its precision, and the exponent of its smallest subnormal. */
export interface FloatFormat {
  precisionBits: number;
  minExponent: number;
}

/** The powers of ten that a double holds exactly. */
export const POWERS_OF_TEN: readonly number[] = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

const DECIMAL = /^[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const HEX = /^[+-]?0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^[+-]?inf(?:inity)?$/i;
/** Beyond what the digits of any argument could make up for, and still exact. */
const MAX_EXPONENT = 1e12;
/** More than the widest format keeps. Later digits matter only in being zero or not. */
const KEPT_HEX_DIGITS = 32;

/** Splits a number into its parts. NaN and surrounding space are refused, as Redis refuses them. */
export function scanFloat(bytes: Slice): FloatSyntax | undefined {
  if (bytes.length > MAX_STRING_LENGTH) return undefined;
  const text = bytes.toString();
  const negative = text.startsWith('-');
  if (INFINITY.test(text)) return { kind: 'infinity', negative, digits: '', exponent: 0 };
  const hex = HEX.exec(text);
  const match = hex ?? DECIMAL.exec(text);
  if (!match) return undefined;
  const [, whole, fraction = '', power = '0'] = match;
  const written = Math.max(-MAX_EXPONENT, Math.min(Number(power), MAX_EXPONENT));
  return {
    kind: hex ? 'hex' : 'decimal',
    negative,
    digits: (whole + fraction).replace(/^0+/, ''),
    exponent: written - fraction.length * (hex ? 4 : 1),
  };
}

/** The magnitude of a hex float, rounded to a format. */
export function roundHexFloat({ digits, exponent }: FloatSyntax, format: FloatFormat): BinaryFloat {
  const kept = digits.slice(0, KEPT_HEX_DIGITS);
  const sticky = /[^0]/.test(digits.slice(KEPT_HEX_DIGITS)) ? 1 : 0;
  return roundFloat(BigInt(`0x${kept}${sticky}`), exponent + (digits.length - kept.length - 1) * 4, format);
}

/** Rounds `magnitude * 2 ** exponent` to a format. Overflow is left to the caller. */
export function roundFloat(magnitude: bigint, exponent: number, format: FloatFormat): BinaryFloat {
  const bits = bitLength(magnitude);
  const excess = Math.max(bits - format.precisionBits, format.minExponent - exponent, 0);
  const significand = excess > bits ? 0n : shiftRoundingToEven(magnitude, excess);
  return { significand, exponent: significand === 0n ? 0 : exponent + excess };
}

/** Divides by `2 ** bits`, to the nearest, and on a tie to the even neighbour. */
export function shiftRoundingToEven(magnitude: bigint, bits: number): bigint {
  const shift = BigInt(bits);
  if (bits <= 0) return magnitude << -shift;
  return (magnitude + (1n << (shift - 1n)) - 1n + ((magnitude >> shift) & 1n)) >> shift;
}

export function bitLength(magnitude: bigint): number {
  const hex = magnitude.toString(16);
  return (hex.length - 1) * 4 + 32 - Math.clz32(Number.parseInt(hex[0], 16));
}
