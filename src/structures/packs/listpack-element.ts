import type { Block } from '../../protocol/block.ts';
import { highWord, type Int64, joinWords, lowWord, parseInt64 } from '../../protocol/integer.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { Slice } from '../../protocol/slice.ts';

// One element of a listpack, in Redis's format:
//
//     | body: tag and data | trailer: the body's size, written backwards so that the list can be walked from its end |
//
//     0xxxxxxx           7-bit integer           10xxxxxx           string of up to 63 bytes
//     110xxxxx + 1 byte  13-bit integer          1110xxxx + 1 byte  string of up to 4,095 bytes
//     0xf1 to 0xf4       16, 24, 32, 64 bits     0xf0 + 4 bytes     longer string

const SHORT_STRING = 0x80;
const INT13 = 0xc0;
const MEDIUM_STRING = 0xe0;
export const LONG_STRING = 0xf0;
const INT16 = 0xf1;
const INT24 = 0xf2;
const INT32 = 0xf3;
const INT64 = 0xf4;

/** Bytes, or an integer. */
export type Element = Slice | Int64;

/** The form in which bytes are stored: as an integer if they spell one. */
export function compact(element: Element): Element {
  return typeof element === 'object' ? (parseInt64(element) ?? element) : element;
}

/** What a compacted element takes in a listpack. */
export function encodedSize(element: Element): number {
  if (typeof element === 'object' && element.length < 64) return element.length + 2;
  const size = bodySizeOf(element);
  return size + trailerSize(size);
}

/** What the element at `at` takes. */
export function sizeAt(block: Block, at: number): number {
  const tag = block.bytes[at];
  if (tag < INT13) return tag < SHORT_STRING ? 2 : tag - SHORT_STRING + 2;
  return tag === INT64 ? 10 : longSizeAt(block, at);
}

/** What the element at `at` takes if it is well formed and lies before `end`, and otherwise 0. */
export function checkedSizeAt(block: Block, at: number, end: number): number {
  const { bytes } = block;
  const tag = bytes[at];
  if (tag > INT64 || (tag === LONG_STRING && (at + 5 > end || bytes[at + 4] >= 0x80))) return 0;
  const size = bodySizeAt(block, at);
  const count = trailerSize(size);
  if (at + size + count > end) return 0;
  for (let i = 0; i < count; i++) if (bytes[at + size + i] !== trailerByte(size, count, i)) return 0;
  return size + count;
}

/** Apart, so that the common cases above are small enough to be inlined everywhere. */
function longSizeAt(block: Block, at: number): number {
  const size = bodySizeAt(block, at);
  return size + trailerSize(size);
}

/** What the element that ends just before `end` takes. */
export function sizeBefore({ bytes }: Block, end: number): number {
  let size = 0;
  for (let at = end - 1, shift = 0; ; at--, shift += 7) {
    size |= (bytes[at] & 0x7f) << shift;
    if (bytes[at] < 0x80) return size + end - at;
  }
}

export function isIntegerAt({ bytes }: Block, at: number): boolean {
  const tag = bytes[at];
  return tag < SHORT_STRING || tag > LONG_STRING || (tag & 0xe0) === INT13;
}

export function integerAt({ bytes, view }: Block, at: number): Int64 {
  const tag = bytes[at];
  if (tag < SHORT_STRING) return tag;
  if (tag < MEDIUM_STRING) return (((tag << 8) | bytes[at + 1]) << 19) >> 19;
  if (tag === INT16) return view.getInt16(at + 1, true);
  if (tag === INT24) return view.getInt32(at, true) >> 8;
  if (tag === INT32) return view.getInt32(at + 1, true);
  return joinWords(view.getInt32(at + 5, true), view.getInt32(at + 1, true));
}

/** The element as bytes, an integer in decimal. */
export function readAt(block: Block, at: number, into: Slice): Slice {
  const tag = block.bytes[at];
  if (tag >= SHORT_STRING && tag < INT13) return into.point(block, at + 1, at + 1 + tag - SHORT_STRING);
  return readOtherAt(block, at, into);
}

function readOtherAt(block: Block, at: number, into: Slice): Slice {
  if (isIntegerAt(block, at)) return into.pointAtInteger(integerAt(block, at));
  return into.point(block, at + (block.bytes[at] < LONG_STRING ? 2 : 5), at + bodySizeAt(block, at));
}

/** Sends the element as a bulk string, and returns the offset after it. */
export function replyAt(block: Block, at: number, reply: Reply): number {
  const { bytes } = block;
  const tag = bytes[at];
  const isShort = tag >= SHORT_STRING && tag < INT13;
  if (!isShort && (tag & 0xf0) !== MEDIUM_STRING) return replyOtherAt(block, at, reply);
  const start = at + (isShort ? 1 : 2);
  const end = start + (isShort ? tag & 0x3f : ((tag & 0x0f) << 8) | bytes[at + 1]);
  reply.bulkRange(block, start, end);
  return end + (end - at <= 127 ? 1 : 2);
}

function replyOtherAt(block: Block, at: number, reply: Reply): number {
  if (isIntegerAt(block, at)) reply.bulkInteger(integerAt(block, at));
  else reply.bulkRange(block, at + 5, at + bodySizeAt(block, at));
  return at + sizeAt(block, at);
}

/** Whether the element at `at` equals a compacted one. */
export function equalsAt(block: Block, at: number, element: Element): boolean {
  if (typeof element !== 'object') return isIntegerAt(block, at) && integerAt(block, at) === element;
  const { length } = element;
  if (length < 64) {
    return block.bytes[at] === (SHORT_STRING | length) && block.matches(at + 1, element.block, element.start, length);
  }
  const size = bodySizeOf(element);
  return bodySizeAt(block, at) === size && block.matches(at + size - length, element.block, element.start, length);
}

/** Finds a compacted element among every `stride`-th body from `start`, without trailers. Returns its offset, or `end`. */
export function search(block: Block, start: number, end: number, element: Element, stride: number): number {
  const { bytes } = block;
  // Names tend to share their beginning, so a short string is first told apart by its tag and its last byte.
  const length = typeof element === 'object' && element.length < 64 ? element.length : 0;
  const lastByte = length === 0 ? 0 : (element as Slice).byteAt(length - 1);
  let at = start;
  while (at < end) {
    const isCandidate = length === 0 || (bytes[at] === (SHORT_STRING | length) && bytes[at + length] === lastByte);
    if (isCandidate && equalsAt(block, at, element)) break;
    for (let i = 0; i < stride; i++) at += bodySizeAt(block, at);
  }
  return at;
}

/** Writes a compacted element, and returns the offset after it. */
export function writeAt(block: Block, at: number, element: Element): number {
  const end = writeBodyAt(block, at, element);
  return writeTrailer(block, end, end - at);
}

/** The same without the trailer. */
export function writeBodyAt(block: Block, at: number, element: Element): number {
  const size = bodySizeOf(element);
  if (typeof element === 'object') writeString(block, at, element, size);
  else writeInteger(block, at, element, size);
  return at + size;
}

/** Returns the offset after the trailer. */
export function writeTrailer({ bytes }: Block, at: number, bodySize: number): number {
  if (bodySize > 127) return writeLongTrailer(bytes, at, bodySize);
  bytes[at] = bodySize;
  return at + 1;
}

function writeLongTrailer(bytes: Uint8Array, at: number, bodySize: number): number {
  const count = trailerSize(bodySize);
  for (let i = 0; i < count; i++) bytes[at + i] = trailerByte(bodySize, count, i);
  return at + count;
}

function trailerByte(bodySize: number, count: number, index: number): number {
  return ((bodySize >> (7 * (count - 1 - index))) & 0x7f) | (index > 0 ? 0x80 : 0);
}

function writeString(block: Block, at: number, string: Slice, size: number): void {
  const { length } = string;
  if (length < 64) {
    block.bytes[at] = SHORT_STRING | length;
  } else if (length < 4096) {
    block.view.setUint16(at, (MEDIUM_STRING << 8) | length);
  } else {
    block.bytes[at] = LONG_STRING;
    block.view.setInt32(at + 1, length, true);
  }
  string.copyTo(block, at + size - length);
}

function writeInteger({ bytes, view }: Block, at: number, value: Int64, size: number): void {
  const low = lowWord(value);
  if (size === 1) {
    bytes[at] = low;
  } else if (size === 2) {
    view.setUint16(at, (INT13 << 8) | (low & 0x1fff));
  } else {
    bytes[at] = size === 9 ? INT64 : INT16 + size - 3;
    for (let i = 1; i < size && i <= 4; i++) bytes[at + i] = low >> (8 * (i - 1));
    if (size === 9) view.setInt32(at + 5, highWord(value), true);
  }
}

export function bodySizeOf(element: Element): number {
  if (typeof element === 'object') return element.length + (element.length < 64 ? 1 : element.length < 4096 ? 2 : 5);
  if (typeof element === 'bigint' || (element | 0) !== element) return 9;
  if (element >= 0 && element < 128) return 1;
  const bits = 33 - Math.clz32(element < 0 ? ~element : element);
  return bits <= 13 ? 2 : bits <= 16 ? 3 : bits <= 24 ? 4 : 5;
}

export function bodySizeAt(block: Block, at: number): number {
  const tag = block.bytes[at];
  if (tag < INT13) return tag < SHORT_STRING ? 1 : tag - SHORT_STRING + 1;
  return longBodySizeAt(block, at);
}

function longBodySizeAt({ bytes, view }: Block, at: number): number {
  const tag = bytes[at];
  if (tag < MEDIUM_STRING) return 2;
  if (tag < LONG_STRING) return 2 + (view.getUint16(at) & 0xfff);
  if (tag === LONG_STRING) return 5 + view.getInt32(at + 1, true);
  return tag === INT64 ? 9 : tag - INT16 + 3;
}

/** The bounds are the format's own: all but the first are one less than seven bits a byte could hold. */
function trailerSize(bodySize: number): number {
  if (bodySize <= 127) return 1;
  return bodySize < 16_383 ? 2 : bodySize < 2_097_151 ? 3 : bodySize < 268_435_455 ? 4 : 5;
}
