import type { Block } from '../../protocol/block.ts';
import { highWord, type Int64, joinWords, lowWord } from '../../protocol/integer.ts';
import type { Pages } from './pages.ts';
import { byteOffset, type Pointer, pageOf, wordOffset } from './pointer.ts';

/** Reads and writes what pointers point at. Who owns which bytes is the `Arena`'s business. */
export class Memory {
  /** Takes the result of reads that only warm the cache, so that the compiler keeps them. */
  touched = 0;
  readonly #blocks: Block[];
  readonly #words: Int32Array[];
  readonly #doubles: Float64Array[];

  constructor(pages: Pages) {
    this.#blocks = pages.blocks;
    this.#words = pages.words;
    this.#doubles = pages.doubles;
  }

  copy(from: Pointer, to: Pointer, bytes: number): void {
    const start = byteOffset(from);
    this.block(from).copy(start, start + bytes, this.block(to), byteOffset(to));
  }

  /** The page that holds an allocation, as bytes; the allocation starts at `byteOffset(pointer)`. */
  block(pointer: Pointer): Block {
    return this.#blocks[pageOf(pointer)];
  }

  /** The same page as 32-bit words; the allocation starts at `wordOffset(pointer)`. */
  words(pointer: Pointer): Int32Array {
    return this.#words[pageOf(pointer)];
  }

  /** The same page as doubles; the allocation starts at half its `wordOffset`. */
  doubles(pointer: Pointer): Float64Array {
    return this.#doubles[pageOf(pointer)];
  }

  /**
   * Reads one or two words of each allocation, in a loop so short that the cache misses overlap. They may lie
   * beyond the allocation.
   */
  touchAll(pointers: Int32Array, count: number, word = 0, laterWord = word): void {
    const pages = this.#words;
    let sum = 0;
    for (let i = 0; i < count; i++) {
      const words = pages[pageOf(pointers[i] as Pointer)];
      const at = wordOffset(pointers[i] as Pointer);
      if (at + laterWord < words.length) sum ^= words[at + word] ^ words[at + laterWord];
    }
    this.touched = sum;
  }

  // Fields are numbered in 32-bit words from the start of their allocation.

  getInt(pointer: Pointer, word: number): number {
    return this.#words[pageOf(pointer)][wordOffset(pointer) + word];
  }

  setInt(pointer: Pointer, word: number, value: number): void {
    this.#words[pageOf(pointer)][wordOffset(pointer) + word] = value;
  }

  getPointer(pointer: Pointer, word: number): Pointer {
    return this.#words[pageOf(pointer)][wordOffset(pointer) + word] as Pointer;
  }

  setPointer(pointer: Pointer, word: number, value: Pointer): void {
    this.setInt(pointer, word, value);
  }

  /** Takes two words. */
  getInt64(pointer: Pointer, word: number): Int64 {
    return joinWords(this.getInt(pointer, word + 1), this.getInt(pointer, word));
  }

  setInt64(pointer: Pointer, word: number, value: Int64): void {
    this.setInt(pointer, word, lowWord(value));
    this.setInt(pointer, word + 1, highWord(value));
  }

  /** Takes two words, from an even one. */
  getDouble(pointer: Pointer, word: number): number {
    return this.#doubles[pageOf(pointer)][(wordOffset(pointer) + word) >> 1];
  }

  setDouble(pointer: Pointer, word: number, value: number): void {
    this.#doubles[pageOf(pointer)][(wordOffset(pointer) + word) >> 1] = value;
  }
}
