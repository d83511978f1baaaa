import { Block, EMPTY_BLOCK } from './block.ts';
import { copyBytes, decodeLatin1, encodeLatin1, pooledBytes } from './bytes.ts';
import { type Int64, MAX_INTEGER_CHARS, writeDecimal } from './integer.ts';

const LOWER_CASE_BIT = 0x20;

/**
 * A borrowed range of bytes: an argument in the read buffer, or a key or value in the arena.
 *
 * Slices are reused so that commands allocate nothing. One that you are handed is valid until its
 * source is next asked or changed; keep it longer with `copy()` or `toString()`.
 */
export class Slice {
  block: Block;
  start: number;
  end: number;
  /** What the server's hasher makes of the bytes, if that is known already. Otherwise 0. */
  hash = 0;
  #digits: Block | undefined;

  constructor(block: Block = EMPTY_BLOCK, start = 0, end = block.bytes.length) {
    this.block = block;
    this.start = start | 0;
    this.end = end | 0;
  }

  /** Wraps bytes, or a latin1 string: throughout respite, one character of a string stands for one byte. */
  static of(source: string | Uint8Array): Slice {
    return new Slice(new Block(typeof source === 'string' ? encodeLatin1(source) : source));
  }

  get length(): number {
    return this.end - this.start;
  }

  /** After one boxed offset, V8 would compute all offsets as doubles, which costs every command 7%. Hence `| 0`. */
  point(block: Block, start: number, end: number): this {
    this.block = block;
    this.start = start | 0;
    this.end = end | 0;
    this.hash = 0;
    return this;
  }

  /** Shows an integer in decimal, which is how compact encodings hand out the numbers they store. */
  pointAtInteger(value: Int64): this {
    this.#digits ??= new Block(pooledBytes(MAX_INTEGER_CHARS));
    return this.point(this.#digits, 0, writeDecimal(this.#digits, 0, value));
  }

  byteAt(index: number): number {
    return this.block.bytes[this.start + index];
  }

  equals(other: Slice): boolean {
    const length = this.length;
    return length === other.length && this.block.matches(this.start, other.block, other.start, length);
  }

  /** Orders bytewise, a prefix first: negative, zero or positive. */
  compare(other: Slice): number {
    const mine = this.block.bytes;
    const theirs = other.block.bytes;
    const shared = Math.min(this.length, other.length);
    let i = 0;
    const { view } = this.block;
    while (i + 4 <= shared && view.getInt32(this.start + i, true) === other.block.view.getInt32(other.start + i, true))
      i += 4;
    for (; i < shared; i++) {
      const difference = mine[this.start + i] - theirs[other.start + i];
      if (difference !== 0) return difference;
    }
    return this.length - other.length;
  }

  /** Whether this spells a keyword, given in lower case, in any letter case. */
  is(keyword: string): boolean {
    if (this.length !== keyword.length) return false;
    for (let i = 0; i < keyword.length; i++) {
      if (toLowerCase(this.byteAt(i)) !== keyword.charCodeAt(i)) return false;
    }
    return true;
  }

  copyTo(target: Block, at: number): void {
    this.block.copy(this.start, this.end, target, at);
  }

  /** A slice that owns its bytes. */
  copy(): Slice {
    return Slice.of(this.toOwnBuffer());
  }

  toOwnBuffer(): Uint8Array {
    return copyBytes(this.toBuffer());
  }

  /** The same borrowed bytes as an array. */
  toBuffer(): Uint8Array {
    return this.block.bytes.subarray(this.start, this.end);
  }

  toString(): string {
    return decodeLatin1(this.block.bytes, this.start, this.end);
  }
}

/** Lowers an ASCII letter and leaves every other byte alone. */
export function toLowerCase(byte: number): number {
  return byte >= 0x41 && byte <= 0x5a ? byte | LOWER_CASE_BIT : byte;
}
