import { equalRanges, zeroBytes } from '../../protocol/bytes.ts';
import type { Slice } from '../../protocol/slice.ts';
import { countOnes } from '../../structures/bits.ts';

// A string read as bits. Bit 0 is the highest bit of the first byte, and bits past the end are 0.
// Offsets go beyond 2^32, so they are divided and never shifted.

export type Bit = 0 | 1;

/** Long stretches of zeros or ones are passed by comparing them with these, which Node does natively. */
const RUN_BYTES = 4096;
const RUNS = [zeroBytes(RUN_BYTES), zeroBytes(RUN_BYTES).fill(0xff)];

/** How many bytes hold the bits up to and including this one. */
export function bytesThrough(offset: number): number {
  return Math.floor(offset / 8) + 1;
}

export function getBit(bytes: Slice, offset: number): Bit {
  return ((byteOrZero(bytes, Math.floor(offset / 8)) >> (7 - (offset & 7))) & 1) as Bit;
}

export function flipBit({ block, start }: Slice, offset: number): void {
  block.bytes[start + Math.floor(offset / 8)] ^= 0x80 >> (offset & 7);
}

/** Reads up to 32 bits as an unsigned integer. */
export function getBits(bytes: Slice, offset: number, width: number): number {
  const first = Math.floor(offset / 8);
  let value = byteOrZero(bytes, first) & (0xff >> (offset & 7));
  let missing = width - (8 - (offset & 7));
  for (let index = first + 1; missing > 0; missing -= 8) value = value * 256 + byteOrZero(bytes, index++);
  return Math.floor(value / (1 << -missing));
}

/** Writes the low `width` bits of a 32-bit word. */
export function setBits({ block, start }: Slice, offset: number, width: number, word: number): void {
  let at = start + Math.floor(offset / 8);
  for (let left = width, room = 8 - (offset & 7); left > 0; room = 8, at++) {
    const taken = Math.min(room, left);
    left -= taken;
    const mask = ((1 << taken) - 1) << (room - taken);
    block.bytes[at] = (block.bytes[at] & ~mask) | (((word >>> left) << (room - taken)) & mask);
  }
}

/** Counts the ones from bit `first` to bit `last`, both inside the string. */
export function countBits({ block, start }: Slice, first: number, last: number): number {
  const from = start + Math.floor(first / 8);
  const to = start + Math.floor(last / 8);
  const before = block.bytes[from] >> (8 - (first & 7));
  const after = block.bytes[to] & (0x7f >> (last & 7));
  return countInBytes(block.view, from, to + 1) - countOnes(before) - countOnes(after);
}

/** The first such bit from `first` to `last`, both inside the string, or -1. */
export function findBit({ block, start }: Slice, bit: Bit, first: number, last: number): number {
  const { bytes, view } = block;
  const unwanted = bit === 1 ? 0 : -1;
  const to = start + Math.floor(last / 8);
  let at = start + Math.floor(first / 8);
  let matches = (bytes[at] ^ unwanted) & (0xff >> (first & 7));
  if (matches === 0) {
    const run = RUNS[1 - bit];
    while (at + RUN_BYTES < to && equalRanges(bytes, at + 1, run, 0, RUN_BYTES)) at += RUN_BYTES;
    while (at + 8 < to && ((view.getInt32(at + 1, true) ^ unwanted) | (view.getInt32(at + 5, true) ^ unwanted)) === 0)
      at += 8;
    while (matches === 0 && at < to) matches = (bytes[++at] ^ unwanted) & 0xff;
  }
  const found = (at - start) * 8 + Math.clz32(matches) - 24;
  return found <= last ? found : -1;
}

/** Adds eight words at a time into running ones, twos and fours, so that only each carry out of them is counted. */
function countInBytes(view: DataView, start: number, end: number): number {
  let ones = 0;
  let twos = 0;
  let fours = 0;
  let eights = 0;
  let at = start;
  for (const last = end - 32; at <= last; at += 32) {
    const a = view.getInt32(at, true);
    const b = view.getInt32(at + 4, true);
    const c = view.getInt32(at + 8, true);
    const d = view.getInt32(at + 12, true);
    const e = view.getInt32(at + 16, true);
    const f = view.getInt32(at + 20, true);
    const g = view.getInt32(at + 24, true);
    const h = view.getInt32(at + 28, true);
    const ab = carry(a, b, ones);
    ones ^= a ^ b;
    const cd = carry(c, d, ones);
    ones ^= c ^ d;
    const ef = carry(e, f, ones);
    ones ^= e ^ f;
    const gh = carry(g, h, ones);
    ones ^= g ^ h;
    const abcd = carry(ab, cd, twos);
    twos ^= ab ^ cd;
    const efgh = carry(ef, gh, twos);
    twos ^= ef ^ gh;
    eights += countOnes(carry(abcd, efgh, fours));
    fours ^= abcd ^ efgh;
  }
  let count = eights * 8 + countOnes(fours) * 4 + countOnes(twos) * 2 + countOnes(ones);
  for (; at < end; at++) count += countOnes(view.getUint8(at));
  return count;
}

/** The bits that are set in at least two of three words. */
function carry(a: number, b: number, c: number): number {
  return (a & b) | ((a ^ b) & c);
}

function byteOrZero(bytes: Slice, index: number): number {
  return index < bytes.length ? bytes.byteAt(index) : 0;
}
