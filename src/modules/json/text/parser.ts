import { EMPTY_BLOCK } from '../../../protocol/block.ts';
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
} from '../../../protocol/json-punctuation.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Builder } from '../storage/builder.ts';
import {
  ARRAY,
  FALSE,
  FLOAT_TEXT,
  floatAt,
  INTEGER_TEXT,
  isFloat,
  JSON_NULL,
  MAX_DEPTH,
  OBJECT,
  SIZED_HEAD_BYTES,
  skip,
  TRUE,
} from '../storage/encoding.ts';
import type { FloatPrecision } from './floats.ts';
import { END, isDigit, MINUS, Scanner } from './scanner.ts';

const LOWER_F = 0x66;
const LOWER_N = 0x6e;
const LOWER_T = 0x74;

/** Reads JSON text straight into its stored form. */
export class Parser {
  readonly #builder: Builder;
  readonly #scanner: Scanner;
  #precision: FloatPrecision | undefined;
  #deepest = 0;

  constructor(builder: Builder) {
    this.#builder = builder;
    this.#scanner = new Scanner(builder);
  }

  /**
   * Writes one value to the builder, and returns how many containers deep it is. With a precision, the floats in
   * arrays of numbers are rounded to it. Throws a CommandError.
   */
  parse({ block, start, end }: Slice, precision?: FloatPrecision): number {
    const scanner = this.#scanner;
    this.#precision = precision;
    this.#deepest = 0;
    scanner.begin(block, start, end);
    try {
      this.#value(0);
      if (scanner.peek() !== END) scanner.fail('trailing characters');
      return this.#deepest;
    } finally {
      scanner.begin(EMPTY_BLOCK, 0, 0);
    }
  }

  #value(depth: number): void {
    const scanner = this.#scanner;
    const byte = scanner.peek();
    if (byte === QUOTE) scanner.string();
    else if (isDigit(byte) || byte === MINUS) scanner.number();
    else if (byte === OPEN_BRACE) this.#object(depth + 1);
    else if (byte === OPEN_BRACKET) this.#array(depth + 1);
    else if (byte === LOWER_T) this.#literal('true', TRUE);
    else if (byte === LOWER_F) this.#literal('false', FALSE);
    else if (byte === LOWER_N) this.#literal('null', JSON_NULL);
    else scanner.fail('expected value', 'a value');
  }

  #literal(word: string, tag: number): void {
    this.#scanner.word(word);
    this.#builder.literal(tag);
  }

  #array(depth: number): void {
    const start = this.#builder.open(ARRAY);
    for (let hasMore = this.#enter(depth, CLOSE_BRACKET); hasMore; hasMore = this.#goesOn(CLOSE_BRACKET))
      this.#value(depth);
    if (this.#precision) this.#roundFloats(start + SIZED_HEAD_BYTES, this.#precision);
    this.#builder.close(start);
  }

  #object(depth: number): void {
    const builder = this.#builder;
    const scanner = this.#scanner;
    const start = builder.open(OBJECT);
    let mayRepeatName = false;
    for (let hasMore = this.#enter(depth, CLOSE_BRACE); hasMore; hasMore = this.#goesOn(CLOSE_BRACE)) {
      if (scanner.peek() !== QUOTE) scanner.fail('key must be a string', 'an object');
      const nameAt = builder.position;
      scanner.string();
      mayRepeatName ||= builder.mayRepeatName(start, nameAt);
      if (scanner.peek() !== COLON) scanner.fail('expected `:`', 'an object');
      scanner.at++;
      this.#value(depth);
    }
    builder.close(start, mayRepeatName);
  }

  /** Passes an opening bracket, and the closing one if there is nothing between. Returns whether there is. */
  #enter(depth: number, closer: number): boolean {
    const scanner = this.#scanner;
    if (depth > MAX_DEPTH) scanner.fail('recursion limit exceeded');
    if (depth > this.#deepest) this.#deepest = depth;
    scanner.at++;
    if (scanner.peek() !== closer) return true;
    scanner.at++;
    return false;
  }

  /** Passes a comma or the closing bracket. */
  #goesOn(closer: number): boolean {
    const scanner = this.#scanner;
    const byte = scanner.peek();
    if (byte !== COMMA && byte !== closer)
      scanner.fail(
        `expected \`,\` or \`${String.fromCharCode(closer)}\``,
        closer === CLOSE_BRACE ? 'an object' : 'a list',
      );
    scanner.at++;
    if (byte === COMMA && scanner.peek() === closer) scanner.fail('trailing comma');
    return byte === COMMA;
  }

  #roundFloats(start: number, precision: FloatPrecision): void {
    const builder = this.#builder;
    const { buffer } = builder;
    for (let at = start; at < buffer.length; at = skip(buffer.block.bytes, at)) {
      const tag = buffer.block.bytes[at];
      if (!isFloat(tag) && (tag < INTEGER_TEXT || tag >= FLOAT_TEXT)) return;
    }
    const { block, end } = builder.since(start).copy();
    buffer.length = start;
    for (let at = 0; at < end; at = skip(block.bytes, at)) {
      if (isFloat(block.bytes[at])) {
        const rounded = precision.round(floatAt(block, at));
        if (!Number.isFinite(rounded)) this.#scanner.fail(`value out of range for ${precision.name}`);
        builder.float(rounded);
      } else {
        buffer.appendRange(block, at, skip(block.bytes, at));
      }
    }
  }
}
