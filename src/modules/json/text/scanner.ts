import { type Block, EMPTY_BLOCK } from '../../../protocol/block.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { parseDouble } from '../../../protocol/double.ts';
import { INT64_MIN, MAX_INTEGER_CHARS } from '../../../protocol/integer.ts';
import { BACKSLASH, QUOTE, SPACE } from '../../../protocol/json-punctuation.ts';
import { Slice } from '../../../protocol/slice.ts';
import { UINT64_MAX } from '../../../protocol/uint64.ts';
import { characterBytes, writeCodePoint } from '../../../protocol/utf8.ts';
import type { Builder } from '../storage/builder.ts';
import { FLOAT_TEXT, INTEGER_TEXT } from '../storage/encoding.ts';
import { arePlain, ESCAPE_LETTERS, ESCAPED_CHARACTERS } from './escapes.ts';

export const NOT_UTF8 = new CommandError("Couldn't parse as UTF-8 string");
export const END = -1;

const NEWLINE = 0x0a;
const PLUS = 0x2b;
export const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LOWER_E = 0x65;
const LOWER_CASE_BIT = 0x20;

const ALWAYS_FITTING_CHARS = 18;
/** With the point. A double keeps any fifteen digits, so such a text is already its shortest. */
const MAX_SHORT_FLOAT_CHARS = 16;
/** A float that has more zeros than this after "0." prints with an exponent. */
const MAX_LEADING_ZEROS = 4;

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

/** Reads the strings and numbers of a JSON text into a builder. */
export class Scanner {
  at = 0;
  readonly #builder: Builder;
  #block: Block = EMPTY_BLOCK;
  #start = 0;
  #end = 0;

  constructor(builder: Builder) {
    this.#builder = builder;
  }

  begin(block: Block, start: number, end: number): void {
    this.#block = block;
    this.#start = start;
    this.at = start;
    this.#end = end;
  }

  /** Passes white space, and returns the next byte or END. */
  peek(): number {
    const { bytes } = this.#block;
    for (; this.at < this.#end; this.at++) {
      const byte = bytes[this.at];
      if (byte > SPACE || (byte !== SPACE && byte !== NEWLINE && byte !== 0x0d && byte !== 0x09)) return byte;
    }
    return END;
  }

  word(word: string): void {
    for (let i = 0; i < word.length; i++, this.at++)
      if (this.#byteAt(this.at) !== word.charCodeAt(i)) this.fail('expected ident', 'a value');
  }

  /** From its opening quote. The common string is short ASCII without escapes, and is copied four bytes at a time. */
  string(): void {
    const { buffer } = this.#builder;
    const { bytes, view } = this.#block;
    const first = this.at + 1;
    const limit = Math.min(this.#end, first + INTEGER_TEXT);
    buffer.reserve(1 + INTEGER_TEXT);
    const out = buffer.block;
    const start = buffer.length;
    const shift = start + 1 - first;
    let at = first;
    for (; at + 4 <= limit; at += 4) {
      const word = view.getInt32(at, true);
      if (!arePlain(word)) break;
      out.view.setInt32(at + shift, word, true);
    }
    for (; at < limit; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        out.bytes[start] = at - first;
        buffer.length = at + shift;
        this.at = at + 1;
        return;
      }
      if (byte < SPACE || byte === BACKSLASH || byte >= 0x80) break;
      out.bytes[at + shift] = byte;
    }
    buffer.length = at + shift;
    this.at = at;
    this.#restOfString();
    this.#builder.endString(start);
  }

  number(): void {
    const { bytes } = this.#block;
    const start = this.at;
    const first = bytes[start] === MINUS ? start + 1 : start;
    const point = this.#digits(first);
    const isBelowOne = bytes[first] === ZERO;
    if (isBelowOne && point > first + 1) this.#failAt(first + 1, 'invalid number');
    const end = this.#byteAt(point) === POINT ? this.#digits(point + 1) : point;
    this.at = end;
    if ((this.#byteAt(end) | LOWER_CASE_BIT) === LOWER_E) {
      const sign = this.#byteAt(end + 1);
      this.at = this.#digits(sign === PLUS || sign === MINUS ? end + 2 : end + 1);
    } else if (end === point) {
      const isMinusZero = isBelowOne && first > start;
      if (!isMinusZero && (end - start <= ALWAYS_FITTING_CHARS || this.#fits64Bits(start, end)))
        return this.#keepText(INTEGER_TEXT, start, end);
    } else {
      let last = end;
      while (last > point + 2 && bytes[last - 1] === ZERO) last--;
      let zeros = 0;
      while (isBelowOne && point + 1 + zeros < last && bytes[point + 1 + zeros] === ZERO) zeros++;
      if (last - first <= MAX_SHORT_FLOAT_CHARS && zeros <= MAX_LEADING_ZEROS)
        return this.#keepText(FLOAT_TEXT, start, last);
    }
    const text = new Slice(this.#block, start, this.at);
    const value = parseDouble(text) ?? Number(text.toString());
    if (!Number.isFinite(value)) this.#failAt(this.at - 1, 'number out of range');
    this.#builder.float(value);
  }

  /** Throws an error about the next byte, in Redis's words. At the end of the text, it says what is unfinished. */
  fail(reason: string, unfinished?: string): never {
    return this.#failAt(this.at, this.at >= this.#end && unfinished ? `EOF while parsing ${unfinished}` : reason);
  }

  #failAt(at: number, reason: string): never {
    const before = this.#block.bytes.subarray(this.#start, Math.min(at + 1, this.#end));
    const line = before.reduce((count, byte) => count + Number(byte === NEWLINE), 1);
    throw new CommandError(`${reason} at line ${line} column ${before.length - before.lastIndexOf(NEWLINE) - 1}`);
  }

  #byteAt(at: number): number {
    return at < this.#end ? this.#block.bytes[at] : END;
  }

  /** Passes one or more digits. */
  #digits(start: number): number {
    let at = start;
    while (isDigit(this.#byteAt(at))) at++;
    if (at > start) return at;
    this.at = at;
    return this.fail('invalid number', 'a value');
  }

  #fits64Bits(start: number, end: number): boolean {
    if (end - start > MAX_INTEGER_CHARS) return false;
    const value = BigInt(new Slice(this.#block, start, end).toString());
    return value >= INT64_MIN && value <= UINT64_MAX;
  }

  #keepText(tag: number, start: number, end: number): void {
    const { buffer } = this.#builder;
    buffer.reserve(1 + end - start);
    const { bytes } = this.#block;
    const out = buffer.block.bytes;
    let to = buffer.length;
    out[to++] = tag + end - start;
    for (let at = start; at < end; at++) out[to++] = bytes[at];
    buffer.length = to;
  }

  #restOfString(): void {
    const { buffer } = this.#builder;
    const block = this.#block;
    const end = this.#end;
    for (let from = this.at, at = from; ; ) {
      while (at + 4 <= end && arePlain(block.view.getInt32(at, true))) at += 4;
      const byte = this.#byteAt(at);
      if (byte >= SPACE && byte !== QUOTE && byte !== BACKSLASH) {
        const count = characterBytes(block.bytes, at, end);
        if (count === 0) throw NOT_UTF8;
        at += count;
        continue;
      }
      buffer.appendRange(block, from, at);
      this.at = at;
      if (byte < SPACE) this.fail('control character (\\u0000-\\u001F) found while parsing a string', 'a string');
      this.at++;
      if (byte === QUOTE) return;
      buffer.reserve(4);
      buffer.length = writeCodePoint(buffer.block.bytes, buffer.length, this.#escape());
      from = this.at;
      at = from;
    }
  }

  /** Reads what follows a backslash. */
  #escape(): number {
    const letter = String.fromCharCode(this.#byteAt(this.at));
    const index = ESCAPE_LETTERS.indexOf(letter);
    if (index < 0 && letter !== 'u') this.fail('invalid escape', 'a string');
    this.at++;
    if (index >= 0) return ESCAPED_CHARACTERS.charCodeAt(index);
    const high = this.#hexUnit();
    if (high < 0xd800 || high > 0xdfff) return high;
    if (high < 0xdc00) {
      if (this.#byteAt(this.at) !== BACKSLASH || this.#byteAt(this.at + 1) !== 0x75)
        this.fail('unexpected end of hex escape', 'a string');
      this.at += 2;
      const low = this.#hexUnit();
      if (low >= 0xdc00 && low <= 0xdfff) return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
    }
    return this.#failAt(this.at - 1, 'lone leading surrogate in hex escape');
  }

  #hexUnit(): number {
    let unit = 0;
    for (let i = 0; i < 4; i++, this.at++) {
      const digit = Number.parseInt(String.fromCharCode(this.#byteAt(this.at)), 16);
      if (Number.isNaN(digit)) this.fail('invalid escape', 'a string');
      unit = unit * 16 + digit;
    }
    return unit;
  }
}
