import { parseShortDecimal } from './double.ts';
import {
  type BinaryFloat,
  bitLength,
  type FloatFormat,
  type FloatSyntax,
  POWERS_OF_TEN,
  roundFloat,
  roundHexFloat,
  scanFloat,
  shiftRoundingToEven,
} from './float-syntax.ts';
import type { Slice } from './slice.ts';

/**
 * C's long double as 64-bit Arm has it, IEEE 754's 128-bit float, for INCRBYFLOAT and HINCRBYFLOAT.
 *
 * An everyday number stays a decimal, `units / 10 ** places`. With 17 places or fewer and a magnitude
 * under 2 ** 53, reading two such numbers and adding them is off by under 2 ** -59 in 128-bit floats,
 * so the sum printed to 17 places is the exact decimal sum.
 */
export type LongDouble = ShortDecimal | ({ kind: 'binary' } & BinaryFloat) | { kind: 'special'; value: number };

interface ShortDecimal {
  kind: 'decimal';
  units: number;
  places: number;
}

export const LONG_ZERO: LongDouble = { kind: 'decimal', units: 0, places: 0 };

const QUAD: FloatFormat = { precisionBits: 113, minExponent: -16494 };
const OVERFLOW_BITS = 16384;
/** Past ten to this power, either way, every number overflows or rounds to zero. */
const MAX_DECIMAL_MAGNITUDE = 5000;
/** Redis reads no longer number. */
const MAX_CHARS = 5119;
const PRINTED_PLACES = 17;
const PRINTED_DIGITS = 17;
/** Below ten to this power, C's %g prints an exponent. */
const MIN_PLAIN_POWER = -4;
/** With this few digits, scaling the nearest double back up gives the units exactly. */
const MAX_SHORT_CHARS = 15;
const POINT = 0x2e;

/** Reads strtold's syntax, but no NaN, no space and nothing out of range. */
export function parseLongDouble(text: Slice): LongDouble | undefined {
  const short = text.length <= MAX_SHORT_CHARS ? parseShortDecimal(text) : Number.NaN;
  if (!Number.isNaN(short)) {
    const places = placesIn(text);
    return { kind: 'decimal', units: Math.round(short * POWERS_OF_TEN[places]), places };
  }
  const syntax = text.length <= MAX_CHARS ? scanFloat(text) : undefined;
  if (!syntax) return undefined;
  if (syntax.kind === 'infinity') return { kind: 'special', value: syntax.negative ? -Infinity : Infinity };
  return syntax.digits === '' ? LONG_ZERO : parseNonZero(syntax);
}

function placesIn(text: Slice): number {
  for (let i = 0; i < text.length; i++) if (text.byteAt(i) === POINT) return text.length - i - 1;
  return 0;
}

function parseNonZero(syntax: FloatSyntax): LongDouble | undefined {
  const { kind, digits, exponent, negative } = syntax;
  if (kind === 'decimal' && Math.abs(digits.length + exponent) > MAX_DECIMAL_MAGNITUDE) return undefined;
  const magnitude = kind === 'hex' ? roundHexFloat(syntax, QUAD) : roundDecimal(BigInt(digits), exponent);
  const value = withSign(magnitude, negative);
  return magnitude.significand !== 0n && isFiniteLongDouble(value) ? value : undefined;
}

function roundDecimal(units: bigint, power: number): BinaryFloat {
  const scale = 5n ** BigInt(Math.abs(power));
  if (power >= 0) return roundFloat(units * scale, power, QUAD);
  const shift = bitLength(scale) + QUAD.precisionBits + 2;
  const widened = units << BigInt(shift);
  // The lowest bit records that something was cut off, so that a near tie is not taken for a tie.
  return roundFloat((widened / scale) | (widened % scale === 0n ? 0n : 1n), power - shift, QUAD);
}

function withSign({ significand, exponent }: BinaryFloat, negative: boolean): LongDouble {
  if (bitLength(significand) + exponent > OVERFLOW_BITS) {
    return { kind: 'special', value: negative ? -Infinity : Infinity };
  }
  return { kind: 'binary', significand: negative ? -significand : significand, exponent };
}

export function isFiniteLongDouble(value: LongDouble): boolean {
  return value.kind !== 'special';
}

export function addLongDoubles(a: LongDouble, b: LongDouble): LongDouble {
  if (a.kind === 'special') return b.kind === 'special' ? { kind: 'special', value: a.value + b.value } : a;
  if (b.kind === 'special') return b;
  const short = a.kind === 'decimal' && b.kind === 'decimal' ? addDecimals(a, b) : undefined;
  return short ?? addBinary(toBinary(a), toBinary(b));
}

export function negateLongDouble(value: LongDouble): LongDouble {
  if (value.kind === 'special') return { ...value, value: -value.value };
  return value.kind === 'decimal' ? { ...value, units: -value.units } : { ...value, significand: -value.significand };
}

/** Negative, zero or positive. */
export function compareLongDoubles(a: LongDouble, b: LongDouble): number {
  const difference = addLongDoubles(a, negateLongDouble(b));
  // Equal infinities differ by NaN.
  if (difference.kind === 'special') return difference.value || 0;
  return difference.kind === 'decimal' ? difference.units : Number(difference.significand);
}

/** The finite number that is furthest from zero. */
export function largestLongDouble(negative: boolean): LongDouble {
  const significand = (1n << BigInt(QUAD.precisionBits)) - 1n;
  return withSign({ significand, exponent: OVERFLOW_BITS - QUAD.precisionBits }, negative);
}

function addDecimals(a: ShortDecimal, b: ShortDecimal): ShortDecimal | undefined {
  const places = Math.max(a.places, b.places);
  const left = a.units * POWERS_OF_TEN[places - a.places];
  const right = b.units * POWERS_OF_TEN[places - b.places];
  if (!Number.isSafeInteger(Math.abs(left) + Math.abs(right))) return undefined;
  return { kind: 'decimal', units: left + right, places };
}

function toBinary(value: Exclude<LongDouble, { kind: 'special' }>): BinaryFloat {
  if (value.kind === 'binary') return value;
  const { significand, exponent } = roundDecimal(BigInt(Math.abs(value.units)), -value.places);
  return { significand: value.units < 0 ? -significand : significand, exponent };
}

function addBinary(a: BinaryFloat, b: BinaryFloat): LongDouble {
  const exponent = Math.min(a.exponent, b.exponent);
  const sum = (a.significand << BigInt(a.exponent - exponent)) + (b.significand << BigInt(b.exponent - exponent));
  return withSign(roundFloat(sum < 0n ? -sum : sum, exponent, QUAD), sum < 0n);
}

/** Prints Redis's form for people: 17 decimal places without their trailing zeros, and never an exponent. */
export function formatLongDouble(value: LongDouble): string {
  if (value.kind === 'special') return String(value.value).replace('Infinity', 'inf').toLowerCase();
  if (value.kind === 'decimal') return layOut(value.units < 0, String(Math.abs(value.units)), value.places);
  const negative = value.significand < 0n;
  const scaled = (negative ? -value.significand : value.significand) * 10n ** BigInt(PRINTED_PLACES);
  const units = shiftRoundingToEven(scaled, -value.exponent);
  return layOut(negative && units !== 0n, units.toString(), PRINTED_PLACES);
}

/** Prints as C's `%.17Lg`: 17 significant digits without trailing zeros, and an exponent if it is huge or tiny. */
export function formatSignificant(value: LongDouble): string {
  if (value.kind === 'special') return formatLongDouble(value);
  const negative = value.kind === 'decimal' ? value.units < 0 : value.significand < 0n;
  const exact = exactDecimal(negative ? negateLongDouble(value) : value);
  const dropped = Math.max(String(exact.units).length - PRINTED_DIGITS, 0);
  const scale = 10n ** BigInt(dropped);
  const isTieToEven = (2n * exact.units) % (4n * scale) === scale;
  const digits = String((exact.units + scale / 2n) / scale - (isTieToEven ? 1n : 0n));
  const places = exact.places - dropped;
  const power = digits.length - 1 - places;
  if (digits === '0' || (power >= MIN_PLAIN_POWER && power < PRINTED_DIGITS)) return layOut(negative, digits, places);
  const exponent = `${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
  return `${layOut(negative, digits, digits.length - 1)}e${exponent}`;
}

/** All the decimal digits of a finite number. */
function exactDecimal(value: LongDouble): { units: bigint; places: number } {
  if (value.kind === 'decimal') return { units: BigInt(value.units), places: value.places };
  const { significand, exponent } = value as BinaryFloat;
  if (exponent >= 0) return { units: significand << BigInt(exponent), places: 0 };
  return { units: significand * 5n ** BigInt(-exponent), places: -exponent };
}

function layOut(negative: boolean, units: string, places: number): string {
  const digits = units.padStart(places + 1, '0');
  const point = digits.length - places;
  let end = digits.length;
  while (end > point && digits[end - 1] === '0') end--;
  return `${negative ? '-' : ''}${digits.slice(0, point)}${end > point ? '.' : ''}${digits.slice(point, end)}`;
}
