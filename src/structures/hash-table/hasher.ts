import type { Slice } from '../../protocol/slice.ts';

const FINAL_ROUNDS = 3;

/**
 * HalfSipHash-1-3. It is keyed, so that a client cannot choose keys that all land in one bucket,
 * and works on 32-bit words, which JavaScript computes without allocating.
 */
export class Hasher {
  readonly #key: Int32Array;

  constructor(key0: number, key1: number) {
    this.#key = Int32Array.of(key0, key1);
  }

  hash(bytes: Slice): number {
    return bytes.hash !== 0 ? bytes.hash : this.#compute(bytes);
  }

  #compute({ block, start, end }: Slice): number {
    const { view } = block;
    let v0 = this.#key[0];
    let v1 = this.#key[1];
    let v2 = v0 ^ 0x6c796765;
    let v3 = v1 ^ 0x74656462;

    const wordCount = (end - start) >> 2;
    let lastWord = (end - start) << 24;
    for (let at = start + wordCount * 4, shift = 0; at < end; at++, shift += 8) lastWord |= view.getUint8(at) << shift;

    // One loop serves the whole words, the last one and the final rounds, so the round is written once.
    for (let i = 0; i <= wordCount + FINAL_ROUNDS; i++) {
      let word = 0;
      if (i < wordCount) word = view.getInt32(start + i * 4, true);
      else if (i === wordCount) word = lastWord;
      else if (i === wordCount + 1) v2 ^= 0xff;
      v3 ^= word;
      v0 = (v0 + v1) | 0;
      v1 = rotate(v1, 5) ^ v0;
      v2 = (v2 + v3) | 0;
      v3 = rotate(v3, 8) ^ v2;
      v0 = (rotate(v0, 16) + v3) | 0;
      v3 = rotate(v3, 7) ^ v0;
      v2 = (v2 + v1) | 0;
      v1 = rotate(v1, 13) ^ v2;
      v2 = rotate(v2, 16);
      v0 ^= word;
    }
    return v1 ^ v3;
  }
}

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}
