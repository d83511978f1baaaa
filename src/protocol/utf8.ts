import type { Slice } from './slice.ts';

/** How many bytes the character at `at` has, or 0 if it is malformed: cut short, overlong, a surrogate or too high. */
export function characterBytes(bytes: Uint8Array, at: number, end: number): number {
  const first = bytes[at];
  if (first < 0x80) return 1;
  const count = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (first < 0xc2 || first > 0xf4 || at + count > end) return 0;
  const second = bytes[at + 1];
  if (second < (first === 0xe0 ? 0xa0 : first === 0xf0 ? 0x90 : 0x80)) return 0;
  if (second > (first === 0xed ? 0x9f : first === 0xf4 ? 0x8f : 0xbf)) return 0;
  for (let i = 2; i < count; i++) if ((bytes[at + i] & 0xc0) !== 0x80) return 0;
  return count;
}

/** The code point of a well-formed character of `count` bytes. */
export function codePointAt(bytes: Uint8Array, at: number, count: number): number {
  let code = count === 1 ? bytes[at] : bytes[at] & (0x7f >> count);
  for (let i = 1; i < count; i++) code = (code << 6) | (bytes[at + i] & 0x3f);
  return code;
}

/** Returns the offset after the character. */
export function writeCodePoint(bytes: Uint8Array, at: number, code: number): number {
  const count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  bytes[at] = count === 1 ? code : (0xff00 >> count) | (code >> (6 * (count - 1)));
  for (let i = 1; i < count; i++) bytes[at + i] = 0x80 | ((code >> (6 * (count - 1 - i))) & 0x3f);
  return at + count;
}

export function isUtf8({ block: { bytes }, start, end }: Slice): boolean {
  for (let at = start; at < end; ) {
    const count = characterBytes(bytes, at, end);
    if (count === 0) return false;
    at += count;
  }
  return true;
}
