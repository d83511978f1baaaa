import type { Args } from '../../protocol/args.ts';
import { Block } from '../../protocol/block.ts';
import { Slice } from '../../protocol/slice.ts';

// IDMPAUTO names a message by a hash of 128 bits. Names are saved and replicated, so the function must never change.

const NAME_BYTES = 16;
const FINAL_ROUNDS = 3;

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

/** A state of four words that takes one word at a time, stirred by the round function of HalfSipHash. */
class WideHash {
  a = 0;
  b = 0;
  c = 0;
  d = 0;

  start(): void {
    this.a = this.b = 0;
    this.c = 0x6c796765;
    this.d = 0x74656462;
  }

  /** With its length, so that no byte can pass from a field to its value unnoticed. */
  add({ block: { bytes, view }, start, end }: Slice): void {
    this.#addWord(end - start);
    let at = start;
    for (; at + 4 <= end; at += 4) this.#addWord(view.getInt32(at, true));
    let tail = 0;
    for (; at < end; at++) tail = (tail << 8) | bytes[at];
    this.#addWord(tail);
  }

  finish(): void {
    for (let i = 0; i < FINAL_ROUNDS; i++) this.#round();
  }

  #addWord(word: number): void {
    this.d ^= word;
    this.#round();
    this.#round();
    this.a ^= word;
  }

  #round(): void {
    let { a, b, c, d } = this;
    a = (a + b) | 0;
    b = rotate(b, 5) ^ a;
    c = (c + d) | 0;
    d = rotate(d, 8) ^ c;
    a = (rotate(a, 16) + d) | 0;
    c = (c + b) | 0;
    this.a = a;
    this.b = rotate(b, 13) ^ c;
    this.c = rotate(c, 16);
    this.d = rotate(d, 7) ^ a;
  }
}

/** Gives a message a name that depends on its fields and values, but not on their order. */
export class MessageNamer {
  readonly #hash = new WideHash();
  readonly #sums = new Int32Array(NAME_BYTES / 4);
  readonly #name = new Slice(Block.allocate(NAME_BYTES));

  /** Valid until the next call. */
  nameOf(args: Args, firstField: number): Slice {
    const hash = this.#hash;
    const sums = this.#sums;
    sums[0] = sums[1] = sums[2] = sums[3] = 0;
    for (let i = firstField; i < args.count; i += 2) {
      hash.start();
      hash.add(args.at(i));
      hash.add(args.at(i + 1));
      hash.finish();
      sums[0] += hash.a;
      sums[1] += hash.b;
      sums[2] += hash.c;
      sums[3] += hash.d;
    }
    for (let i = 0; i < sums.length; i++) this.#name.block.view.setInt32(4 * i, sums[i], true);
    this.#name.hash = 0;
    return this.#name;
  }
}
