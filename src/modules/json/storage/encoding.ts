// A value is a tag and what follows it. A run is values end to end; in an object, names and values alternate.
//
//     0x00 + n   a string of n bytes that prints without escapes
//     0x80 + n   an integer, as the n characters that it prints as
//     0xa0 + n   a float of few digits, likewise
//     JSON_NULL, FALSE, TRUE                 nothing
//     FLOAT32, FLOAT64                       | 4 or 8 bytes |
//     STRING, ARRAY, OBJECT                  | size: 2 bytes | the string, or a run |
//     BIG_STRING, BIG_ARRAY, BIG_OBJECT      | pointer: 4 bytes |, to what allocations.ts draws
//
// So a value takes about as many bytes as its text, and most of printing it is copying.
import type { Block } from '../../../protocol/block.ts';
import { parseShortDecimal } from '../../../protocol/double.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Pointer } from '../../../structures/arena/pointer.ts';

export const INTEGER_TEXT = 0x80;
export const FLOAT_TEXT = 0xa0;
export const TEXT_LENGTH_MASK = 0x1f;
export const JSON_NULL = 0xc0;
export const FALSE = 0xc1;
export const TRUE = 0xc2;
export const FLOAT64 = 0xc3;
export const FLOAT32 = 0xc4;
export const BIG_STRING = 0xc5;
export const BIG_ARRAY = 0xc6;
export const BIG_OBJECT = 0xc7;
export const STRING = 0xc8;
export const ARRAY = 0xc9;
export const OBJECT = 0xca;

/** A tag and a size. */
export const SIZED_HEAD_BYTES = 3;
/** A tag and a pointer. */
export const LINK_BYTES = 5;
/** A longer value gets allocations of its own, so that no search or edit passes over more than this. */
export const MAX_INLINE_BYTES = 1280;
/** How many containers may enclose a value, as in Redis. */
export const MAX_DEPTH = 127;
/** The most that a client may send as one argument by default, so that any document can be restored from its text. */
export const MAX_TEXT_BYTES = 512 * 1024 * 1024;
/** The most text that one stored byte can stand for, as in `\u0000` or `false,`. */
export const MAX_TEXT_PER_BYTE = 6;

/** Where the value at `at` ends. */
export function skip(bytes: Uint8Array, at: number): number {
  const tag = bytes[at];
  if (tag < INTEGER_TEXT) return at + 1 + tag;
  if (tag < JSON_NULL) return at + 1 + (tag & TEXT_LENGTH_MASK);
  if (tag >= STRING) return at + SIZED_HEAD_BYTES + (bytes[at + 1] | (bytes[at + 2] << 8));
  return at + (tag <= TRUE ? 1 : tag === FLOAT64 ? 9 : LINK_BYTES);
}

export function skipMany(bytes: Uint8Array, start: number, count: number): number {
  let at = start;
  for (let left = count; left > 0; left--) at = skip(bytes, at);
  return at;
}

export function countValues(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at = skip(bytes, at)) count++;
  return count;
}

export function isFloat(tag: number): boolean {
  return (tag >= FLOAT_TEXT && tag < JSON_NULL) || tag === FLOAT32 || tag === FLOAT64;
}

export function floatAt(block: Block, at: number): number {
  const tag = block.bytes[at];
  if (tag === FLOAT64) return block.view.getFloat64(at + 1, true);
  if (tag === FLOAT32) return block.view.getFloat32(at + 1, true);
  return parseShortDecimal(new Slice(block, at + 1, skip(block.bytes, at)));
}

export function isBig(tag: number): boolean {
  return tag >= BIG_STRING && tag <= BIG_OBJECT;
}

/** What the big value at `at` points to. */
export function linkAt({ view }: Block, at: number): Pointer {
  return view.getInt32(at + 1, true) as Pointer;
}

/** The first big value of a run, however deep in its small containers, or else `end`. */
export function findBig(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && !isBig(bytes[at])) at = bytes[at] >= ARRAY ? at + SIZED_HEAD_BYTES : skip(bytes, at);
  return at;
}
