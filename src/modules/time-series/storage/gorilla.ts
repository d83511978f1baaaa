import { highWord, type Int64, joinWords, lowWord } from '../../../protocol/integer.ts';
import { lowestBit } from '../../../structures/bits.ts';
import type { Samples } from './samples.ts';
import { plus } from './timestamps.ts';

// Redis's variant of the compression in Facebook's Gorilla paper. Bits fill each word from its lowest. A chunk's first
// sample is stored apart, and each further one is the code of its time and then that of its value.
//
// A time is coded as the change in the distance between samples:
//
//     0   unchanged       10   5 bits       110   8 bits       1110   11 bits
//     11110   15 bits     111110   32 bits  111111   64 bits
//
// A value is coded as its XOR with the one before, of which only a window between the zeros at both ends is stored:
//
//     0   unchanged       10   the bits in the last window
//     11   leading zeros: 5 bits, width - 1: 6 bits, the bits in this new window

const LONGEST_PREFIX = 6;
const LEADING_BITS = 5;
const WIDTH_BITS = 6;
const MAX_LEADING = 31;

/** A window is its leading zeros times 256, plus its trailing zeros. The first one has no width. */
export const FIRST_WINDOW = (32 << 8) | 32;

export function leadingZerosOf(window: number): number {
  return window >> 8;
}

export function trailingZerosOf(window: number): number {
  return window & 0xff;
}

function widthOf(window: number): number {
  return 64 - leadingZerosOf(window) - trailingZerosOf(window);
}

/** The width of the change that follows so many ones, from 1 to 6. Each is a byte of these constants. */
function changeWidth(ones: number): number {
  return (ones <= 4 ? 0x0f0b0805 >> (8 * (ones - 1)) : 0x4020 >> (8 * (ones - 5))) & 0xff;
}

function prefixWidth(ones: number): number {
  return Math.min(ones + 1, LONGEST_PREFIX);
}

/** The code of one sample. It is measured first, so that the caller can find room for it. */
export class SampleCode {
  bitCount = 0;
  /** The window that holds after this sample. */
  window = 0;
  #ones = 0;
  #changeLow = 0;
  #changeHigh = 0;
  #xorLow = 0;
  #xorHigh = 0;
  #hasNewWindow = false;

  measure(change: Int64, xorHigh: number, xorLow: number, window: number): void {
    let ones = change === 0 ? 0 : 1;
    for (; ones > 0 && ones < LONGEST_PREFIX; ones++) {
      const limit = (1 << (changeWidth(ones) - 1)) >>> 0;
      if (change >= -limit && change < limit) break;
    }
    this.#ones = ones;
    this.#changeLow = lowWord(change);
    this.#changeHigh = highWord(change);
    this.#xorLow = xorLow;
    this.#xorHigh = xorHigh;
    this.window = window;
    this.bitCount = prefixWidth(ones) + (ones === 0 ? 0 : changeWidth(ones)) + 1;
    if ((xorHigh | xorLow) !== 0) this.#chooseWindow();
  }

  /** The bit position counts from the word `base`. */
  write(words: Int32Array, base: number, position: number): void {
    const ones = this.#ones;
    let at = put(words, base, position, (1 << ones) - 1, prefixWidth(ones));
    if (ones > 0) at = putWide(words, base, at, this.#changeHigh, this.#changeLow, changeWidth(ones));
    const high = this.#xorHigh;
    const low = this.#xorLow;
    if ((high | low) === 0) return void put(words, base, at, 0, 1);
    const width = widthOf(this.window);
    at = put(words, base, at, this.#hasNewWindow ? 0b11 : 0b01, 2);
    if (this.#hasNewWindow) {
      at = put(words, base, at, leadingZerosOf(this.window), LEADING_BITS);
      at = put(words, base, at, width - 1, WIDTH_BITS);
    }
    const shift = trailingZerosOf(this.window);
    if (shift >= 32) put(words, base, at, high >>> shift, width);
    else putWide(words, base, at, high >>> shift, (low >>> shift) | ((high << 1) << (31 - shift)), width);
  }

  #chooseWindow(): void {
    const last = this.window;
    const leading = Math.min(Math.clz32(this.#xorHigh), MAX_LEADING);
    const trailing = this.#xorLow === 0 ? 32 + lowestBit(this.#xorHigh) : lowestBit(this.#xorLow);
    const tightest = (leading << 8) | trailing;
    const newWindowBits = LEADING_BITS + WIDTH_BITS + widthOf(tightest);
    const fits = leading >= leadingZerosOf(last) && trailing >= trailingZerosOf(last);
    this.#hasNewWindow = !fits || newWindowBits <= widthOf(last);
    if (this.#hasNewWindow) this.window = tightest;
    this.bitCount += 1 + (this.#hasNewWindow ? newWindowBits : widthOf(last));
  }
}

/** Writes from 1 to 32 bits, and zeros the rest of the last word. Returns the position after them. */
function put(words: Int32Array, base: number, position: number, value: number, width: number): number {
  const word = base + (position >> 5);
  const shift = position & 31;
  const bits = lowBits(value, width);
  words[word] = (words[word] & ~(-1 << shift)) | (bits << shift);
  if (shift + width > 32) words[word + 1] = bits >>> (32 - shift);
  return position + width;
}

function putWide(words: Int32Array, base: number, position: number, high: number, low: number, width: number): number {
  const next = put(words, base, position, low, Math.min(width, 32));
  return width > 32 ? put(words, base, next, high, width - 32) : next;
}

function lowBits(word: number, width: number): number {
  return word & (-1 >>> (32 - width));
}

/** The next 32 bits. Beyond the end of the array they are zeros. */
function peek(words: Int32Array, base: number, position: number): number {
  const word = base + (position >> 5);
  const shift = position & 31;
  return (words[word] >>> shift) | ((words[word + 1] << 1) << (31 - shift));
}

/**
 * Fills in all samples but the first, which must be there. Returns how many bits that took, or -1 for a window that
 * cannot be. Damaged bits may give any times, so a loader checks those.
 */
export function decode(words: Int32Array, base: number, samples: Samples): number {
  const { valueWords, length } = samples;
  let time = samples.timeAt(0);
  let distance: Int64 = 0;
  let low = valueWords[0];
  let high = valueWords[1];
  let width = 0;
  let shift = 0;
  let at = 0;
  for (let i = 1; i < length; i++) {
    let bits = peek(words, base, at);
    if ((bits & 1) === 0) {
      at++;
      bits >>= 1;
    } else {
      const ones = lowestBit(~bits | (1 << LONGEST_PREFIX));
      const size = changeWidth(ones);
      at += prefixWidth(ones);
      bits = peek(words, base, at);
      const change = size === 64 ? joinWords(peek(words, base, at + 32), bits) : (bits << (32 - size)) >> (32 - size);
      distance = plus(distance, change);
      at += size;
      bits = peek(words, base, at);
    }
    time = plus(time, distance);
    samples.setTime(i, time);

    at += 1 + (bits & 1);
    if ((bits & 1) !== 0) {
      if ((bits & 2) !== 0) {
        width = lowBits(bits >> (2 + LEADING_BITS), WIDTH_BITS) + 1;
        shift = 64 - lowBits(bits >> 2, LEADING_BITS) - width;
        at += LEADING_BITS + WIDTH_BITS;
      }
      if (width === 0 || shift < 0) return -1;
      const lower = lowBits(peek(words, base, at), Math.min(width, 32));
      const upper = width > 32 ? lowBits(peek(words, base, at + 32), width - 32) : 0;
      at += width;
      if (shift >= 32) {
        high ^= lower << shift;
      } else {
        low ^= lower << shift;
        high ^= (upper << shift) | ((lower >>> 1) >>> (31 - shift));
      }
    }
    valueWords[2 * i] = low;
    valueWords[2 * i + 1] = high;
  }
  return at;
}
