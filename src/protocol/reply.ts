import type { Block } from './block.ts';
import { ByteBuffer, MAX_BUFFER_BYTES } from './byte-buffer.ts';
import { decodeLatin1, encodeLatin1 } from './bytes.ts';
import { DoubleText } from './double-text.ts';
import { POWERS_OF_TEN } from './float-syntax.ts';
import { type Int64, MAX_INTEGER_CHARS, writeDecimal, writeDigits } from './integer.ts';
import { Slice } from './slice.ts';

export type Protocol = 2 | 3;

const INTEGER = 0x3a;
const BULK = 0x24;
const ARRAY = 0x2a;
const MAP = 0x25;
const SET = 0x7e;
const PUSH = 0x3e;
const ATTRIBUTE = 0x7c;
const DOUBLE = 0x2c;
const POINT = 0x2e;
const ZERO = 0x30;
const CRLF = 0x0d0a;
/** The commonest replies, up to their last byte: "+OK\r" and "$-1\r". */
const OK = 0x2b4f4b0d;
const NULL_BULK = 0x242d310d;
/** A type byte, a number and CRLF. */
const MAX_HEADER_BYTES = MAX_INTEGER_CHARS + 3;

/** Works on bytes, since `replace` needs gigabytes for a script's hundred million line breaks. */
function onOneLine(text: string): string {
  if (!/[\r\n]/.test(text)) return text;
  const bytes = encodeLatin1(text);
  for (let i = 0; i < bytes.length; i++) if (bytes[i] === 0x0d || bytes[i] === 0x0a) bytes[i] = 0x20;
  return decodeLatin1(bytes);
}

/** Writes typed replies as RESP2 or RESP3. Strings are latin1. */
export class Reply {
  protocol: Protocol = 2;
  readonly buffer = new ByteBuffer();
  /** Says how far the buffer may grow. */
  limiter: { readonly replyLimitBytes: number } | undefined = undefined;
  /**
   * The limit was passed and replies were lost, so the client will be closed. Writing goes on harmlessly,
   * since a write command must finish; a loop that only replies should stop.
   */
  overflowed = false;
  readonly #onError: ((message: string) => void) | undefined;
  readonly #digits = new Slice();
  #doubles: DoubleText | undefined = undefined;

  constructor(onError?: (message: string) => void) {
    this.#onError = onError;
  }

  get limitBytes(): number {
    return this.limiter?.replyLimitBytes ?? MAX_BUFFER_BYTES;
  }

  ok(): void {
    this.#threeLetterLine(OK);
  }

  status(text: string): void {
    this.#line('+', text);
  }

  /** The message starts with its code, as in "ERR syntax error". */
  error(message: string): void {
    this.#line('-', message);
    this.#onError?.(message);
  }

  /** An error that was counted when it first arose, inside a script. */
  relayedError(message: string): void {
    this.#line('-', message);
  }

  integer(value: Int64): void {
    this.#header(INTEGER, value);
  }

  bulk(bytes: Slice): void {
    this.bulkRange(bytes.block, bytes.start, bytes.end);
  }

  /** The same, for a loop that would rather not point a slice at each element. */
  bulkRange(block: Block, start: number, end: number): void {
    const length = end - start;
    const { buffer } = this;
    this.#makeRoom(MAX_HEADER_BYTES + length + 2);
    const at = this.#writeHeader(buffer.length, BULK, length);
    block.copy(start, end, buffer.block, at);
    buffer.block.view.setUint16(at + length, CRLF);
    buffer.length = at + length + 2;
  }

  bulkOrNull(bytes: Slice | undefined): void {
    if (bytes) this.bulk(bytes);
    else this.null();
  }

  /** A bulk string. */
  text(text: string): void {
    this.#makeRoom(MAX_HEADER_BYTES + text.length + 2);
    this.#header(BULK, text.length);
    this.#raw(text);
    this.#raw('\r\n');
  }

  /** An array of bulk strings. */
  texts(texts: readonly string[]): void {
    this.array(texts.length);
    for (const text of texts) this.text(text);
  }

  /** An integer as a bulk string. */
  bulkInteger(value: Int64): void {
    this.bulk(this.#digits.pointAtInteger(value));
  }

  /** A number from 0 to 10^9 as a bulk string, rounded to one to six decimal places. */
  bulkFixed(value: number, places: number): void {
    const scale = POWERS_OF_TEN[places];
    const units = Math.round(value * scale);
    const whole = Math.floor(units / scale);
    const { block, start, end } = this.#digits.pointAtInteger(whole);
    block.bytes[end] = POINT;
    this.bulkRange(block, start, writeDigits(block.bytes, end + 1, units - whole * scale, places));
  }

  double(value: number): void {
    this.#doubles ??= new DoubleText();
    this.doubleBytes(this.#doubles.of(value));
  }

  /** A double that is already spelt out. */
  doubleText(text: string): void {
    if (this.protocol === 3) this.#line(',', text);
    else this.text(text);
  }

  /** The same, from bytes. */
  doubleBytes(text: Slice): void {
    if (this.protocol !== 3) return this.bulk(text);
    const { buffer } = this;
    this.#makeRoom(text.length + 3);
    buffer.block.bytes[buffer.length] = DOUBLE;
    text.copyTo(buffer.block, buffer.length + 1);
    buffer.block.view.setUint16(buffer.length + 1 + text.length, CRLF);
    buffer.length += text.length + 3;
  }

  boolean(value: boolean): void {
    if (this.protocol === 3) this.#raw(value ? '#t\r\n' : '#f\r\n');
    else this.integer(value ? 1 : 0);
  }

  bigNumber(digits: string): void {
    if (this.protocol === 3) this.#line('(', digits);
    else this.text(onOneLine(digits));
  }

  /** Text for people. The format has three letters. */
  verbatim(text: string, format = 'txt'): void {
    if (this.protocol === 3) this.#raw(`=${text.length + 4}\r\n${format}:${text}\r\n`);
    else this.text(text);
  }

  null(): void {
    if (this.protocol === 3) this.#raw('_\r\n');
    else this.#threeLetterLine(NULL_BULK);
  }

  nullArray(): void {
    this.#raw(this.protocol === 3 ? '_\r\n' : '*-1\r\n');
  }

  // An aggregate is its header, followed by its elements. One whose length is known only afterwards
  // takes `position` first, writes its elements, and passes that position as `at`.

  get position(): number {
    return this.buffer.length;
  }

  array(length: number, at?: number): void {
    this.#aggregate(ARRAY, length, at);
  }

  map(pairCount: number, at?: number): void {
    if (this.protocol === 3) this.#aggregate(MAP, pairCount, at);
    else this.array(pairCount * 2, at);
  }

  set(length: number, at?: number): void {
    this.#aggregate(this.protocol === 3 ? SET : ARRAY, length, at);
  }

  /** Pairs that RESP3 nests and RESP2 flattens, such as members with scores. Call `pair` before each. */
  pairs(pairCount: number, at?: number): void {
    this.array(this.protocol === 3 ? pairCount : pairCount * 2, at);
  }

  pair(): void {
    if (this.protocol === 3) this.array(2);
  }

  /** A map in RESP3, and an array of pairs in RESP2. Call `nestedPair` before each. */
  nestedMap(pairCount: number, at?: number): void {
    this.#aggregate(this.protocol === 3 ? MAP : ARRAY, pairCount, at);
  }

  nestedPair(): void {
    if (this.protocol === 2) this.array(2);
  }

  /** One value, which follows: in RESP3 a map from its label, in RESP2 an array of it alone. */
  labelled(label: string): void {
    if (this.protocol === 2) return this.array(1);
    this.map(1);
    this.status(label);
  }

  push(length: number): void {
    this.#header(this.protocol === 3 ? PUSH : ARRAY, length);
  }

  /** A push that was encoded as an array. Only its first byte depends on the protocol. */
  encodedPush(frame: Uint8Array): void {
    const { buffer } = this;
    this.#makeRoom(frame.length);
    buffer.block.bytes.set(frame, buffer.length);
    if (this.protocol === 3) buffer.block.bytes[buffer.length] = PUSH;
    buffer.length += frame.length;
  }

  /** RESP3 only. */
  attribute(pairCount: number): void {
    this.#header(ATTRIBUTE, pairCount);
  }

  /** Bytes that are RESP already. */
  encoded(bytes: Slice): void {
    this.#makeRoom(bytes.length);
    this.buffer.append(bytes);
  }

  /** A bulk string before what was written since `position`. */
  insertText(text: string, position: number): void {
    const frame = Slice.of(`$${text.length}\r\n${text}\r\n`);
    if (this.#openGap(position, frame.length)) frame.copyTo(this.buffer.block, position);
  }

  /** The same for an integer. */
  insertInteger(value: number, position: number): void {
    this.#aggregate(INTEGER, value, position);
  }

  /** Takes back everything written since `position`. */
  rewind(position: number): void {
    this.buffer.length = Math.min(position, this.buffer.length);
  }

  #aggregate(type: number, length: number, at: number | undefined): void {
    if (at === undefined) return this.#header(type, length);
    if (this.#openGap(at, this.#digits.pointAtInteger(length).length + 3)) this.#writeHeader(at, type, length);
  }

  /** Returns false if replies were lost, so that there is no such place any more. */
  #openGap(at: number, bytes: number): boolean {
    const { buffer } = this;
    this.#makeRoom(Math.max(bytes, MAX_HEADER_BYTES));
    if (this.overflowed) return false;
    buffer.block.copy(at, buffer.length, buffer.block, at + bytes);
    buffer.length += bytes;
    return true;
  }

  #header(type: number, value: Int64): void {
    this.#makeRoom(MAX_HEADER_BYTES);
    this.buffer.length = this.#writeHeader(this.buffer.length, type, value);
  }

  #writeHeader(at: number, type: number, value: Int64): number {
    const { block } = this.buffer;
    // Most lengths have one or two digits.
    if (typeof value === 'number' && value >= 0 && value < 100)
      return writeShortHeader(block.view, at, type, value | 0);
    block.bytes[at] = type;
    const end = writeDecimal(block, at + 1, value);
    block.view.setUint16(end, CRLF);
    return end + 2;
  }

  /** A line break in the text would end the reply early and let the rest pose as another. */
  #line(type: string, text: string): void {
    this.#raw(type);
    this.#raw(onOneLine(text));
    this.#raw('\r\n');
  }

  #threeLetterLine(word: number): void {
    const { buffer } = this;
    this.#makeRoom(5);
    buffer.block.view.setInt32(buffer.length, word);
    buffer.block.view.setUint16(buffer.length + 3, CRLF);
    buffer.length += 5;
  }

  #raw(text: string): void {
    this.#makeRoom(text.length);
    this.buffer.appendText(text);
  }

  #makeRoom(bytes: number): void {
    if (this.buffer.length + bytes > this.buffer.capacity) this.#grow(bytes);
  }

  #grow(bytes: number): void {
    const { buffer } = this;
    if (buffer.length + bytes - MAX_HEADER_BYTES * 2 > this.limitBytes || buffer.length + bytes > MAX_BUFFER_BYTES) {
      this.overflowed = true;
      buffer.length = 0;
    }
    buffer.reserve(bytes);
  }
}

function writeShortHeader(view: DataView, at: number, type: number, value: number): number {
  if (value < 10) {
    view.setInt32(at, (type << 24) | ((ZERO + value) << 16) | CRLF);
    return at + 4;
  }
  view.setUint8(at, type);
  view.setInt32(at + 1, ((ZERO + ((value / 10) | 0)) << 24) | ((ZERO + (value % 10)) << 16) | CRLF);
  return at + 5;
}
