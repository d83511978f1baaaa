import { constants } from 'node:buffer';
import { Block, EMPTY_BLOCK } from './block.ts';
import { CommandError, NOT_A_FLOAT, NOT_AN_INTEGER } from './command-error.ts';
import { parseDouble } from './double.ts';
import { type Int64, parseInt64 } from './integer.ts';
import { Slice } from './slice.ts';

/** An argument to be: bytes, a latin1 string, or an integer. */
export type Part = Slice | string | Int64;

/** A command with more arguments than this gets fresh slices for the rest. */
const REUSED_SLICES = 64;
const INITIAL_ARGS = 8;
const KEPT_ARGS = 4096;
const TOO_LONG = new CommandError('ERR argument is too long');

/**
 * A command's name and arguments, as offsets into the buffer that they arrived in. They are valid only
 * until dispatch returns: whatever outlives it takes a `copy()`.
 */
export class Args {
  count = 0;
  #block = EMPTY_BLOCK;
  /** Bounds count from here, so that a frame can move to another buffer while it is still arriving. */
  #base = 0;
  #bounds = new Int32Array(INITIAL_ARGS * 2);
  readonly #slices: Slice[] = [];

  static of(parts: readonly Part[]): Args {
    const slices = parts.map((part) => (typeof part === 'object' ? part : Slice.of(String(part))));
    return new Args().#fill(slices.length, (index) => slices[index]);
  }

  at(index: number): Slice {
    const slice = index < this.#slices.length ? this.#slices[index] : this.#newSlice(index);
    return slice.point(this.#block, this.#base + this.#bounds[index * 2], this.#base + this.#bounds[index * 2 + 1]);
  }

  /** The arguments from `start` up to, but not including, `end`. */
  range(start: number, end = this.count): Slice[] {
    return Array.from({ length: end - start }, (_, offset) => this.at(start + offset));
  }

  lengthAt(index: number): number {
    return this.#bounds[index * 2 + 1] - this.#bounds[index * 2];
  }

  /** About the bytes of all arguments together. */
  get byteLength(): number {
    return this.count === 0 ? 0 : this.#bounds[this.count * 2 - 1];
  }

  /** Whether there is such an argument and it spells a keyword, given in lower case. */
  is(index: number, keyword: string): boolean {
    return index < this.count && this.at(index).is(keyword);
  }

  /** The argument as a latin1 string. */
  text(index: number): string {
    if (this.lengthAt(index) > constants.MAX_STRING_LENGTH) throw TOO_LONG;
    return this.at(index).toString();
  }

  /** The argument in lower case, to switch on. It allocates, so hot commands use `is`. */
  keyword(index: number): string {
    return this.text(index).toLowerCase();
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

  /** Arguments that own their bytes. */
  copy(): Args {
    return new Args().#fill(this.count, (index) => this.at(index));
  }

  /** Moves these arguments to memory of their own. Slices taken earlier must be taken again. */
  own(): void {
    const bytes = Buffer.from(this.#block.bytes.subarray(this.#base, this.#base + this.byteLength));
    this.locate(new Block(bytes), 0);
  }

  // For whoever produces arguments: clear, add each one's bounds, and say what they count from.

  clear(): void {
    if (this.count > KEPT_ARGS) this.#bounds = new Int32Array(INITIAL_ARGS * 2);
    this.count = 0;
  }

  add(start: number, end: number): void {
    const at = this.count++ * 2;
    if (at === this.#bounds.length) {
      const bounds = new Int32Array(at * 2);
      bounds.set(this.#bounds);
      this.#bounds = bounds;
    }
    this.#bounds[at] = start;
    this.#bounds[at + 1] = end;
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
    this.#block = new Block(Buffer.allocUnsafe(this.byteLength));
    for (let index = 0; index < count; index++) source(index).copyTo(this.#block, this.#bounds[index * 2]);
    return this;
  }

  #newSlice(index: number): Slice {
    if (index >= REUSED_SLICES) return new Slice();
    while (this.#slices.length <= index) this.#slices.push(new Slice());
    return this.#slices[index];
  }
}
