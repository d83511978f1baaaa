import { CommandError } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { REGISTER_COUNT } from './observation.ts';

// Registers as runs of equal rank, each storing its length, and its rank, less one:
//
//     00llllll             up to 64 empty registers
//     01llllll llllllll    up to 16,384 empty registers
//     1rrrrrll             up to 4 registers of rank 1 to 32
//
// A client can store any bytes here, so nothing is trusted to add up.

const CORRUPT = new CommandError('INVALIDOBJ Corrupted HLL object detected');
export const MAX_SPARSE_RANK = 32;

const LONG_ZEROS = 0x40;
const RANKED = 0x80;
const MAX_SHORT_ZEROS = 64;
const MAX_RANKED_RUN = 4;
/** How far Redis looks for runs to join after a change. Stored bytes are equal only if this is too. */
const JOIN_STEPS = 5;

export function runBytesOf(code: number): number {
  return code >> 6 === 1 ? 2 : 1;
}

export function rankOf(code: number): number {
  return code < RANKED ? 0 : ((code >> 2) & 0x1f) + 1;
}

/** The registers in the run at `at`, of runs that end at `end`. */
export function runLengthAt(bytes: Uint8Array, at: number, end: number): number {
  const code = bytes[at];
  if (code >> 6 !== 1) return (code & (code < RANKED ? 0x3f : 3)) + 1;
  if (at + 1 === end) throw CORRUPT;
  return (((code & 0x3f) << 8) | bytes[at + 1]) + 1;
}

/** The run that holds a register, the run before it, and how many registers it has ahead of that one. */
export function locate(
  bytes: Uint8Array,
  start: number,
  end: number,
  index: number,
): { at: number; previous: number; before: number } {
  // PFADD spends its time in this loop, so it decodes by itself, in 32-bit integers.
  let previous = start | 0;
  for (let at = previous, before = index | 0; at < end; ) {
    const code = bytes[at];
    let next = (at + 1) | 0;
    let last = code & 3;
    if (code < LONG_ZEROS) last = code;
    else if (code < RANKED) {
      if (next === end) break;
      last = ((code & 0x3f) << 8) | bytes[next++];
    }
    if (before <= last) return { at, previous, before };
    before = (before - last - 1) | 0;
    previous = at;
    at = next;
  }
  throw CORRUPT;
}

/** What a run takes; nothing if it has no registers. */
export function encodedBytes(rank: number, length: number): number {
  return rank === 0 && length > MAX_SHORT_ZEROS ? 2 : Math.min(length, 1);
}

/** Returns the offset after the run. */
export function writeRun(bytes: Uint8Array, at: number, rank: number, length: number): number {
  const size = encodedBytes(rank, length);
  if (size === 2) {
    bytes[at] = LONG_ZEROS | ((length - 1) >> 8);
    bytes[at + 1] = length - 1;
  } else if (size === 1) bytes[at] = rank === 0 ? length - 1 : RANKED | ((rank - 1) << 2) | (length - 1);
  return at + size;
}

/** Visits each run from `start` on, and throws unless they cover the registers exactly. */
export function forEachRun(
  { block: { bytes }, end }: Slice,
  start: number,
  visit: (rank: number, length: number, firstIndex: number) => void,
): void {
  let index = 0;
  for (let at = start; at < end; at += runBytesOf(bytes[at])) {
    const length = runLengthAt(bytes, at, end);
    if (index + length > REGISTER_COUNT) throw CORRUPT;
    visit(rankOf(bytes[at]), length, index);
    index += length;
  }
  if (index < REGISTER_COUNT) throw CORRUPT;
}

/** Joins neighbouring runs of one rank, from `start` on, and returns where the runs now end. */
export function joinRuns(bytes: Uint8Array, start: number, oldEnd: number): number {
  let end = oldEnd;
  for (let at = start, step = 0; step < JOIN_STEPS && at + 1 < end; step++) {
    const rank = rankOf(bytes[at]);
    const isAlike = rank > 0 && rank === rankOf(bytes[at + 1]);
    const length = isAlike ? runLengthAt(bytes, at, end) + runLengthAt(bytes, at + 1, end) : Infinity;
    if (length <= MAX_RANKED_RUN) bytes.copyWithin(writeRun(bytes, at, rank, length), at + 2, end--);
    else at += runBytesOf(bytes[at]);
  }
  return end;
}

/** The runs in the notation of PFDEBUG DECODE. */
export function describeRuns({ block: { bytes }, end }: Slice, start: number): string {
  const words: string[] = [];
  for (let at = start; at < end && words.length <= REGISTER_COUNT; at += runBytesOf(bytes[at])) {
    const rank = rankOf(bytes[at]);
    const length = runLengthAt(bytes, at, end);
    words.push(rank > 0 ? `v:${rank},${length}` : `${runBytesOf(bytes[at]) === 2 ? 'Z' : 'z'}:${length}`);
  }
  if (words.length > REGISTER_COUNT) throw CORRUPT;
  return words.join(' ');
}
