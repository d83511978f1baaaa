import { NULL, type Pointer } from '../../structures/arena/pointer.ts';

export const POOL_SIZE = 32;

/** A key's entry may move or be freed while it waits, so it must be found in its table again before it is read. */
export class Candidate {
  dbIndex = 0;
  slot = 0;
  hash = 0;
  entry: Pointer = NULL;
}

/** The best keys to evict of all that were sampled, so that each eviction gains from the samples of earlier ones. */
export class CandidatePool {
  readonly #candidates = Array.from({ length: POOL_SIZE }, () => new Candidate());
  /** Indexes of candidates. The first `#count` are in use, by rising score. */
  readonly #order = Uint8Array.from(this.#candidates.keys());
  /** In that order. The higher, the sooner a key should go. */
  readonly #scores = new Float64Array(POOL_SIZE);
  #count = 0;

  /** The score that the candidate last taken was added with. */
  get takenScore(): number {
    return this.#scores[this.#count];
  }

  accepts(score: number): boolean {
    return this.#count < POOL_SIZE || score > this.#scores[0];
  }

  /** Makes a place, for the caller to fill in, for a score that it `accepts`. A full pool drops its worst. */
  add(score: number): Candidate {
    const order = this.#order;
    const scores = this.#scores;
    let at = this.#count < POOL_SIZE ? this.#count++ : 0;
    const vacant = order[at];
    for (; at > 0 && scores[at - 1] > score; at--) this.#shift(at - 1, at);
    for (; at + 1 < this.#count && scores[at + 1] < score; at++) this.#shift(at + 1, at);
    order[at] = vacant;
    scores[at] = score;
    return this.#candidates[vacant];
  }

  /** Takes out the best, which is valid until the next `add`. */
  take(): Candidate | undefined {
    return this.#count === 0 ? undefined : this.#candidates[this.#order[--this.#count]];
  }

  clear(): void {
    this.#count = 0;
  }

  #shift(from: number, to: number): void {
    this.#order[to] = this.#order[from];
    this.#scores[to] = this.#scores[from];
  }
}
