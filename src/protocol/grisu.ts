import { writeLatin1 } from './bytes.ts';
import { productError } from './exact-product.ts';
import { bitLength, POWERS_OF_TEN, roundFloat } from './float-syntax.ts';
import { writeDigits } from './integer.ts';

// Redis picks a double's digits with Grisu2 (Loitsch, "Printing Floating-Point Numbers Quickly and
// Accurately with Integers"). That works in 64 bits and keeps clear of the ends of the rounding interval,
// so about once in a thousand it differs from JavaScript's choice: 1e23 becomes 9.999999999999999e22.

/** The value `digits * 10 ** exponent`, whose digits were written out. */
export interface Decimal {
  digitCount: number;
  exponent: number;
}

/** A power of ten, as `significand * 2 ** exponent` to 64 bits. */
interface Scale {
  power: number;
  significand: bigint;
  exponent: number;
}

const FIRST_POWER = -348;
const POWER_STEP = 8;
const SCALE_COUNT = 87;
/** Each is worked out when it is first needed. All of them would add a millisecond to a start. */
const SCALES: Scale[] = new Array(SCALE_COUNT);
/** A scaled value has its binary point in this range of bits. */
const MIN_FRACTION_BITS = 32;
const MAX_FRACTION_BITS = 60;
const BIG_POWERS = Array.from({ length: 40 }, (_, power) => 10n ** BigInt(power));
const HALF_WORD = 1n << 63n;
/** Grisu2 gives up less than a hundredth of the rounding interval. */
const CLEARANCE = 1.02;
const ZERO = 0x30;
const MAX_DIGITS = 17;
const LOWER_DIGITS = 8;
const LOWER_UNITS = 10 ** LOWER_DIGITS;
/** This share of a double, added to it, always rounds to the next one. */
const GAP_PROBE = 1.25 * 2 ** -53;

/** Writes the digits that Redis prints for a finite, positive value. */
export function writeGrisuDigits(bytes: Uint8Array, at: number, value: number): Decimal {
  const everyday = writeEverydayDigits(bytes, at, value);
  if (everyday) return everyday;
  const { digits, exponent } = searchDigits(value);
  return { digitCount: writeLatin1(bytes, digits, at), exponent };
}

/**
 * Finds the digits of a value of ordinary size, in exact arithmetic on pairs of doubles. It gives up
 * wherever Grisu2's small errors could decide: near an end of the rounding interval, or a tie.
 */
function writeEverydayDigits(bytes: Uint8Array, at: number, value: number): Decimal | undefined {
  const places = MAX_DIGITS - 1 - Math.floor(Math.log10(value));
  if (places < 1 || places >= POWERS_OF_TEN.length) return undefined;
  const scale = POWERS_OF_TEN[places];
  const product = value * scale;
  // In units of the 17th digit, the value is `upper * LOWER_UNITS + lower`.
  const upper = Math.floor(product / LOWER_UNITS);
  const lower = product - upper * LOWER_UNITS + productError(value, scale);
  const gap = value + value * GAP_PROBE - value;
  // Below a power of two the gap is half as wide.
  const reach = (gap * scale) / 2;
  const safeReach = value === gap * 2 ** 52 ? reach / 2 : reach;
  // The interval is too narrow for two multiples of 100, so any shorter number is that one less its zeros.
  for (let unit = 100; unit >= 1; unit /= 10) {
    const rounded = Math.round(lower / unit) * unit;
    const distance = Math.abs(rounded - lower);
    if (distance > reach * CLEARANCE) continue;
    if (distance * CLEARANCE >= safeReach || unit / 2 - distance <= reach * (CLEARANCE - 1)) return undefined;
    const carry = Math.floor(rounded / LOWER_UNITS);
    if (upper + carry < LOWER_UNITS || upper + carry >= 10 * LOWER_UNITS) return undefined;
    const middle = writeDigits(bytes, at, (upper + carry) | 0, MAX_DIGITS - LOWER_DIGITS);
    const lowerDigits = (rounded - carry * LOWER_UNITS) | 0;
    let end = lowerDigits === 0 ? middle : writeDigits(bytes, middle, lowerDigits, LOWER_DIGITS);
    while (bytes[end - 1] === ZERO) end--;
    return { digitCount: end - at, exponent: MAX_DIGITS - (end - at) - places };
  }
  return undefined;
}

function searchDigits(value: number): { digits: string; exponent: number } {
  const { significand, exponent } = decompose(value);
  // In quarters of the last place, since the gap below a power of two is half as wide.
  const quarters = BigInt(significand) << 2n;
  const shift = Math.clz32(significand / 2 ** 32) + (significand < 2 ** 32 ? Math.clz32(significand) : 0) - 2;
  const scale = pickScale(exponent - 2 - shift);
  const factor = scale.significand << BigInt(shift);
  const scaled = (point: bigint): bigint => (point * factor + HALF_WORD) >> 64n;
  const fractionBits = -(exponent - 2 - shift + scale.exponent + 64);

  // Take enough decimal places for the interval to be wider than one of them.
  const places = Math.max(Math.ceil((fractionBits - shift + 2) * Math.LOG10E * Math.LN2), 0);
  const widen = BIG_POWERS[places];
  const point = BigInt(fractionBits);
  const highest = ((scaled(quarters + 2n) - 1n) * widen) >> point;
  const lowerEnd = (scaled(quarters - (significand === 2 ** 52 ? 1n : 2n)) + 1n) * widen;
  const below = (lowerEnd - 1n) >> point;
  const fits = (dropped: number, floor: bigint): boolean => highest / BIG_POWERS[dropped] > floor / BIG_POWERS[dropped];

  let dropped = 0;
  while (fits(dropped + 1, below)) dropped++;
  // The lower end itself counts as inside the interval only if it has no decimal places.
  if (dropped < places) while (dropped > 0 && !fits(dropped, lowerEnd >> point)) dropped--;
  const unit = BIG_POWERS[dropped];
  const nearest = ((((scaled(quarters) * widen) << 1n) >> point) + unit) / (unit << 1n);
  const digits = clamp(nearest, below / unit + 1n, highest / unit);
  return { digits: digits.toString(), exponent: dropped - places - scale.power };
}

function clamp(value: bigint, lowest: bigint, highest: bigint): bigint {
  if (value < lowest) return lowest;
  return value > highest ? highest : value;
}

/** The whole significand and the exponent that a double is stored with. */
function decompose(value: number): { significand: number; exponent: number } {
  let exponent = Math.max(Math.floor(Math.log2(value)) - 52, -1074);
  // The logarithm of a value beside a power of two may round across it.
  if (value / 2 ** exponent >= 2 ** 53) exponent++;
  else if (value / 2 ** exponent < 2 ** 52 && exponent > -1074) exponent--;
  return { significand: value / 2 ** exponent, exponent };
}

function pickScale(exponent: number): Scale {
  const fractionBits = (index: number): number => -(exponent + scaleAt(index).exponent + 64);
  const estimate = Math.trunc(-(exponent + SCALE_COUNT) * Math.LOG10E * Math.LN2);
  let index = Math.trunc((estimate - FIRST_POWER) / POWER_STEP);
  while (fractionBits(index) > MAX_FRACTION_BITS) index++;
  while (fractionBits(index) < MIN_FRACTION_BITS) index--;
  return scaleAt(index);
}

function scaleAt(index: number): Scale {
  SCALES[index] ??= scaleFor(FIRST_POWER + index * POWER_STEP);
  return SCALES[index];
}

function scaleFor(power: number): Scale {
  const magnitude = 10n ** BigInt(Math.abs(power));
  const shift = bitLength(magnitude) + 128;
  const widened = power < 0 ? (1n << BigInt(shift)) / magnitude : magnitude << BigInt(shift);
  return { power, ...roundFloat(widened, -shift, { precisionBits: 64, minExponent: -Infinity }) };
}
