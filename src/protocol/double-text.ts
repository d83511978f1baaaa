import { Block } from './block.ts';
import { pooledBytes, writeLatin1 } from './bytes.ts';
import { writeGrisuDigits } from './grisu.ts';
import { writeDecimal } from './integer.ts';
import { Slice } from './slice.ts';

/** Redis prints whole numbers up to here in full. */
const MAX_PLAIN_INTEGER = 2 ** 62;

const ZERO = 0x30;
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const EXPONENT = 0x65;
/** The digits wait here, beyond the longest text, to be laid out. */
const DIGITS_OFFSET = 32;

/** Prints doubles as Redis 7.4 prints scores. Each text is valid until the next. */
export class DoubleText {
  readonly #block = new Block(pooledBytes(2 * DIGITS_OFFSET));
  readonly #text = new Slice();

  of(value: number): Slice {
    if (value > 0 && (value | 0) === value) return this.#upTo(writeDecimal(this.#block, 0, value | 0));
    if (value === 0 || !Number.isInteger(value) || Math.abs(value) > MAX_PLAIN_INTEGER) return this.shortest(value);
    return this.#upTo(writeDecimal(this.#block, 0, Number.isSafeInteger(value) ? value : BigInt(value)));
  }

  /** The same, but a round whole number takes an exponent too, as it does in DEBUG DIGEST. */
  shortest(value: number): Slice {
    const { bytes } = this.#block;
    const start = value < 0 || Object.is(value, -0) ? 1 : 0;
    bytes[0] = MINUS;
    if (value === 0) return this.#upTo(writeDecimal(this.#block, start, 0));
    if (Number.isFinite(value)) return this.#upTo(this.#layOut(start, Math.abs(value)));
    return this.#upTo(start + writeLatin1(bytes, Number.isNaN(value) ? 'nan' : 'inf', start));
  }

  #upTo(end: number): Slice {
    return this.#text.point(this.#block, 0, end);
  }

  #layOut(start: number, size: number): number {
    const { bytes } = this.#block;
    const { digitCount, exponent } = writeGrisuDigits(bytes, DIGITS_OFFSET, size);
    const magnitude = digitCount + exponent - 1;
    const isPlain = exponent < 0 ? exponent >= -6 || Math.abs(magnitude) <= 3 : exponent <= 7;
    const wholeDigits = isPlain ? magnitude + 1 : 1;
    let at = start;
    // Places before the first digit or after the last are zeros.
    for (let place = Math.min(wholeDigits - 1, 0); place < Math.max(digitCount, wholeDigits); place++) {
      if (place === wholeDigits) bytes[at++] = POINT;
      bytes[at++] = place >= 0 && place < digitCount ? bytes[DIGITS_OFFSET + place] : ZERO;
    }
    if (isPlain) return at;
    bytes[at] = EXPONENT;
    bytes[at + 1] = magnitude < 0 ? MINUS : PLUS;
    return writeDecimal(this.#block, at + 2, Math.abs(magnitude));
  }
}

export function formatDouble(value: number): string {
  return Number.isSafeInteger(value) && value !== 0 ? String(value) : new DoubleText().of(value).toString();
}

/** Prints a double as C's "%.17g" does. */
export function formatAllDigits(value: number): string {
  if (Math.abs(value) < 1e17 ? Number.isInteger(value) : !Number.isFinite(value)) return formatDouble(value);
  if (value < 0) return `-${formatAllDigits(-value)}`;
  // On an exact tie JavaScript rounds up, and C to the even digit.
  const tie = /^(.{17}[02468])50+(e.*)$/.exec(value.toExponential(17).includes('5e') ? value.toExponential(99) : '');
  const [mantissa, power] = (tie ? tie[1] + tie[2] : value.toExponential(16)).split('e');
  const magnitude = Number(power);
  const short = mantissa.replace(/\.?0+$/, '');
  if (magnitude < -4 || magnitude >= 17) return `${short}e${power[0]}${power.slice(1).padStart(2, '0')}`;
  const digits = short.replace('.', '');
  if (magnitude < 0) return `0.${'0'.repeat(-magnitude - 1)}${digits}`;
  return `${digits.slice(0, magnitude + 1)}.${digits.slice(magnitude + 1)}`;
}
