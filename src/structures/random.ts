const WORD = 2 ** 32;

/** A fast seeded generator (sfc32) for sampling. It is not for secrets. */
export class Random {
  // Kept in a typed array so that V8 never boxes the state.
  readonly #state = new Int32Array(4);
  readonly #seed: readonly number[];

  /** The same seed words, up to three, give the same sequence. */
  constructor(...seed: number[]) {
    this.#seed = seed;
    this.restart();
  }

  /** Begins its sequence again. */
  restart(): void {
    this.#state.fill(0).set(this.#seed);
    for (let i = 0; i < 16; i++) this.int32();
  }

  int32(): number {
    const state = this.#state;
    const b = state[1];
    const c = state[2];
    const result = (state[0] + b + state[3]++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    return result;
  }

  /** In [0, 1). */
  fraction(): number {
    return (this.int32() >>> 0) / WORD;
  }

  /** An integer in [0, bound), for a bound below 2^31. */
  below(bound: number): number {
    return (this.fraction() * bound) | 0;
  }
}
