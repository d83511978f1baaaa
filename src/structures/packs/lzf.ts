import type { Block } from '../../protocol/block.ts';
import type { Slice } from '../../protocol/slice.ts';

// LZF is a sequence of runs and matches. A match repeats `length + 2` bytes from `distance + 1` back.
//
//     000nnnnn, n + 1 bytes                       a run
//     lllddddd, dddddddd                          a match of length 1 to 6
//     111ddddd, length - 7, dddddddd              a longer one

const MAX_RUN = 32;
const MAX_DISTANCE = 1 << 13;
const MAX_MATCH = 264;
const HASH_BITS = 14;
const STRIDE = 8;
/** After so many places without a match the search steps further, so that random bytes cost little. */
const PATIENCE_BITS = 6;

/** No input grows by more than this factor. */
export const MAX_EXPANSION = MAX_MATCH / 3;

/** Returns false unless the input is well formed and fills exactly `length` bytes of the target. */
export function decompress({ block, start, end }: Slice, target: Block, length: number, targetStart = 0): boolean {
  const from = block.view;
  const to = target.view;
  const limit = (targetStart + length) | 0;
  let written = targetStart | 0;
  for (let at = start | 0; at < end; ) {
    const control = from.getUint8(at++);
    if (control < MAX_RUN) {
      const runEnd = (at + control + 1) | 0;
      if (runEnd > end || written + control >= limit) return false;
      if (runEnd + STRIDE <= end && written + control + STRIDE < limit) copyAtLeast(from, at, to, written, control + 1);
      else block.copy(at, runEnd, target, written);
      written = (written + control + 1) | 0;
      at = runEnd;
      continue;
    }
    const matchBytes = 2 + (control >> 5 === 7 && at < end ? 7 + from.getUint8(at++) : control >> 5);
    const matchEnd = (written + matchBytes) | 0;
    if (at >= end || matchEnd > limit) return false;
    const period = 1 + (((control & 31) << 8) | from.getUint8(at++));
    if (written - period < targetStart) return false;
    if (period >= 4 && matchEnd + STRIDE <= limit) copyAtLeast(to, written - period, to, written, matchBytes);
    else repeat(to, period, written, matchEnd);
    written = matchEnd;
  }
  return written === limit;
}

/** Copies whole strides, a word at a time. What it writes beyond the length is overwritten by what comes next. */
function copyAtLeast(from: DataView, start: number, to: DataView, at: number, length: number): void {
  for (let i = 0; i < length; i += STRIDE) {
    to.setInt32((at + i) | 0, from.getInt32((start + i) | 0, true), true);
    to.setInt32((at + i + 4) | 0, from.getInt32((start + i + 4) | 0, true), true);
  }
}

/** Fills a range with the `period` bytes that precede it, over and over. */
function repeat(view: DataView, period: number, start: number, end: number): void {
  let at = start;
  if (period === 1) {
    const word = Math.imul(view.getUint8(start - 1), 0x01010101);
    for (; at + 4 <= end; at += 4) view.setInt32(at, word, true);
  } else if (period >= 4) {
    for (; at + 4 <= end; at += 4) view.setInt32(at, view.getInt32(at - period, true), true);
  }
  for (; at < end; at++) view.setUint8(at, view.getUint8(at - period));
}

export class Compressor {
  /** Where each hash of four bytes was last seen, counted through all inputs so that it never needs clearing. */
  readonly #seen = new Int32Array(1 << HASH_BITS);
  #origin = 1;

  /** Returns where the output ends, or -1 if that would be past `limit`. */
  compress({ block, start, end }: Slice, target: Block, targetStart: number, limit: number): number {
    const seen = this.#seen;
    const { bytes: from, view } = block;
    const to = target.bytes;
    const shift = this.#claim(end - start) - start;
    let written = targetStart;
    let runStart = start;
    let misses = 0;
    for (let at = start; at + 3 < end; ) {
      const word = view.getInt32(at, true);
      const slot = Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
      const source = seen[slot] - shift;
      seen[slot] = at + shift;
      if (source < start || at - source > MAX_DISTANCE || view.getInt32(source, true) !== word) {
        at += 1 + (misses++ >> PATIENCE_BITS);
        continue;
      }
      const longest = Math.min(MAX_MATCH, end - at);
      let length = 4;
      while (length + 4 <= longest && view.getInt32(source + length, true) === view.getInt32(at + length, true))
        length += 4;
      while (length < longest && from[source + length] === from[at + length]) length++;
      if (written + runBytes(at - runStart) + 3 > limit) return -1;
      written = writeRuns(block, runStart, at, target, written);
      const distance = at - source - 1;
      to[written++] = (Math.min(length - 2, 7) << 5) | (distance >> 8);
      if (length >= 9) to[written++] = length - 9;
      to[written++] = distance;
      at += length;
      runStart = at;
      misses = 0;
    }
    return written + runBytes(end - runStart) > limit ? -1 : writeRuns(block, runStart, end, target, written);
  }

  #claim(length: number): number {
    if (this.#origin + length >= 2 ** 30) {
      this.#seen.fill(0);
      this.#origin = 1;
    }
    this.#origin += length;
    return this.#origin - length;
  }
}

function runBytes(length: number): number {
  return length + Math.ceil(length / MAX_RUN);
}

function writeRuns(block: Block, start: number, end: number, target: Block, targetStart: number): number {
  let written = targetStart;
  for (let at = start; at < end; at += MAX_RUN) {
    const length = Math.min(MAX_RUN, end - at);
    target.bytes[written] = length - 1;
    block.copy(at, at + length, target, written + 1);
    written += length + 1;
  }
  return written;
}
