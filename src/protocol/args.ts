import { Block, EMPTY_BLOCK } from './block.ts';
import { copyBytes, decodeLatin1, MAX_STRING_LENGTH, pooledBytes } from './bytes.ts';
import { CommandError, NOT_A_FLOAT, NOT_AN_INTEGER } from './command-error.ts';
import { parseDouble } from './double.ts';
import { decimalLength, type Int64, parseInt64 } from './integer.ts';
import { Slice } from './slice.ts';

/** An argument to be: bytes, a latin1 string, or an integer. */
export type Part = Slice | string | Int64;

/** What is kept of each argument: where it starts, where it ends, and its `Slice.hash`. */
export const ARG_FIELDS = 3;
/** A command with more arguments than this gets fresh slices for the rest. */
const REUSED_SLICES = 64;
const INITIAL_ARGS = 4;
const KEPT_ARGS = 4096;
export const CRLF_BYTES = 2;
/** Past these sizes, `range` and `text` ask the heap for room. */
const UNASKED_ARGS = 256;
const UNASKED_TEXT_BYTES = 4096;
/** A slice, and about what a command makes of it: a string, or an opened key. */
const HEAP_BYTES_PER_ARG = 256;
/** The text, and a copy or two: in lower case, or quoted in an error. */
const HEAP_BYTES_PER_CHAR = 3;
const MAX_KEYWORD_BYTES = 64 * 1024;
const TOO_LONG = new CommandError('ERR argument is too long');

/**
 * A command's name and arguments, as offsets into the buffer that they arrived in. They are valid only
 * until dispatch returns: whatever outlives it takes a `copy()`.
 */
export class Args {
  count = 0;
  /** The heap budget, which throws an OOM error if it has no room for many slices or a long text. */
  heap: { borrow(bytes: number): void } | undefined = undefined;
  /** For a command that came inline, the bytes of its line. Otherwise 0. */
  lineLength = 0;
  #block = EMPTY_BLOCK;
  /** Offsets count from here, so that a frame can move to another buffer while it is still arriving. */
  #base = 0;
  #fields: Int32Array = new Int32Array(INITIAL_ARGS * ARG_FIELDS);
  #firstField = 0;
  /** Whether the bytes from the base on are the command in well-formed RESP. */
  #isFrame = false;
  readonly #slices: Slice[] = [];

  static of(parts: readonly Part[]): Args {
    const slices = parts.map((part) => (typeof part === 'object' ? part : Slice.of(String(part))));
    return new Args().#fill(slices.length, (index) => slices[index]);
  }

  at(index: number): Slice {
    const slice = index < this.#slices.length ? this.#slices[index] : this.#newSlice(index);
    const fields = this.#fields;
    const field = this.#firstField + index * ARG_FIELDS;
    slice.block = this.#block;
    slice.start = this.#base + fields[field];
    slice.end = this.#base + fields[field + 1];
    slice.hash = fields[field + 2];
    return slice;
  }

  /** The arguments from `start` up to, but not including, `end`. */
  range(start: number, end = this.count): Slice[] {
    if (end - start > UNASKED_ARGS) this.heap?.borrow((end - start) * HEAP_BYTES_PER_ARG);
    // `Array.from` with a length takes a slow path in V8, which costs as much as a simple command.
    const slices: Slice[] = [];
    for (let index = start; index < end; index++) slices.push(this.at(index));
    return slices;
  }

  lengthAt(index: number): number {
    const field = this.#firstField + index * ARG_FIELDS;
    return this.#fields[field + 1] - this.#fields[field];
  }

  /** About the bytes of all arguments together. */
  get byteLength(): number {
    return this.count === 0 ? 0 : this.#fields[this.#firstField + (this.count - 1) * ARG_FIELDS + 1];
  }

  /** The bytes of the whole command as it was sent, or as RESP would have it. */
  get wireLength(): number {
    if (this.lineLength > 0) return this.lineLength;
    if (this.#isFrame) return this.byteLength + CRLF_BYTES;
    const headerBytes = (count: number): number => 1 + decimalLength(count) + CRLF_BYTES;
    let bytes = headerBytes(this.count);
    for (let i = 0; i < this.count; i++) bytes += headerBytes(this.lengthAt(i)) + this.lengthAt(i) + CRLF_BYTES;
    return bytes;
  }

  /** The whole command as RESP, if that is how it lies in memory. */
  frame(into: Slice): Slice | undefined {
    return this.#isFrame ? into.point(this.#block, this.#base, this.#base + this.byteLength + CRLF_BYTES) : undefined;
  }

  /** Whether there is such an argument and it spells a keyword, given in lower case. */
  is(index: number, keyword: string): boolean {
    return index < this.count && this.lengthAt(index) === keyword.length && this.at(index).is(keyword);
  }

  /** The argument as a latin1 string. */
  text(index: number): string {
    const length = this.lengthAt(index);
    if (length > MAX_STRING_LENGTH) throw TOO_LONG;
    if (length > UNASKED_TEXT_BYTES) this.heap?.borrow(length * HEAP_BYTES_PER_CHAR);
    return this.at(index).toString();
  }

  /** The argument in lower case, to switch on; of a huge one, only the start. It allocates, so hot commands use `is`. */
  keyword(index: number): string {
    const { block, start, end } = this.at(index);
    return decodeLatin1(block.bytes, start, Math.min(end, start + MAX_KEYWORD_BYTES)).toLowerCase();
  }

  int64(index: number, error = NOT_AN_INTEGER): Int64 {
    const value = parseInt64(this.at(index));
    if (value === undefined) throw error;
    return value;
  }

  /** A 64-bit integer for use as a count or an index, where rounding beyond 2^53 changes nothing. */
  integer(index: number, error = NOT_AN_INTEGER): number {
    const value = this.int64(index, error);
    return typeof value === 'number' ? value : Number(value);
  }

  /** Like `integer`, within bounds. An `error` replaces both of Redis's standard ones. */
  integerIn(index: number, min: Int64, max: Int64, error?: CommandError): number {
    const value = this.int64(index, error);
    if (value >= min && value <= max) return typeof value === 'number' ? value : Number(value);
    throw error ?? new CommandError(`ERR value is out of range, value must between ${min} and ${max}`);
  }

  double(index: number, error = NOT_A_FLOAT): number {
    const value = parseDouble(this.at(index));
    if (value === undefined) throw error;
    return value;
  }

  /** The arguments from `start` on, with bytes of their own. */
  copy(start = 0): Args {
    return new Args().#fill(this.count - start, (index) => this.at(start + index));
  }

  /** Moves these arguments to memory of their own. Slices taken earlier must be taken again. */
  own(): void {
    const bytes = copyBytes(this.#block.bytes.subarray(this.#base, this.#base + this.byteLength));
    this.#fields = this.#fields.slice(this.#firstField, this.#firstField + this.count * ARG_FIELDS);
    this.#firstField = 0;
    this.#isFrame = false;
    this.locate(new Block(bytes), 0);
  }

  /** Saves whoever uses an argument as a key from hashing it again. */
  noteHash(index: number, hash: number): void {
    this.#fields[this.#firstField + index * ARG_FIELDS + 2] = hash;
  }

  /** Shows a frame that a `FrameBatch` has parsed. Such arguments are never added to. */
  borrow(block: Block, base: number, fields: Int32Array, firstField: number, count: number): this {
    this.locate(block, base);
    this.#fields = fields;
    this.#firstField = firstField;
    this.#isFrame = true;
    this.count = count;
    return this;
  }

  // For whoever else produces arguments: clear, add each one's bounds, and say what they count from.

  clear(): void {
    if (this.count > KEPT_ARGS) this.#fields = new Int32Array(INITIAL_ARGS * ARG_FIELDS);
    this.count = 0;
    this.lineLength = 0;
  }

  add(start: number, end: number, hash = 0): void {
    const field = this.count++ * ARG_FIELDS;
    if (field === this.#fields.length) {
      const fields = new Int32Array(field * 2);
      fields.set(this.#fields);
      this.#fields = fields;
    }
    this.#fields[field] = start;
    this.#fields[field + 1] = end;
    this.#fields[field + 2] = hash;
  }

  locate(block: Block, base: number): void {
    this.#block = block;
    this.#base = base;
  }

  /** Lets go of the buffer that the last command lay in. */
  forget(): void {
    this.#block = EMPTY_BLOCK;
    for (const slice of this.#slices) slice.point(EMPTY_BLOCK, 0, 0);
  }

  #fill(count: number, source: (index: number) => Slice): this {
    for (let index = 0; index < count; index++) this.add(this.byteLength, this.byteLength + source(index).length);
    this.#block = new Block(pooledBytes(this.byteLength));
    for (let index = 0; index < count; index++) source(index).copyTo(this.#block, this.#fields[index * ARG_FIELDS]);
    return this;
  }

  #newSlice(index: number): Slice {
    if (index >= REUSED_SLICES) return new Slice();
    while (this.#slices.length <= index) this.#slices.push(new Slice());
    return this.#slices[index];
  }
}
