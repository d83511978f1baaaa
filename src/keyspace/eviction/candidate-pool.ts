import { NULL, type Pointer } from '../../structures/arena/pointer.ts';

/** A power of two. */
export const POOL_SIZE = 32;
const PLACE_MASK = POOL_SIZE - 1;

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
  /** Indexes of candidates, as a ring. Those in use run from `#best` on, by falling score. */
  readonly #order = Uint8Array.from(this.#candidates.keys());
  /** In that order. The higher, the sooner a key should go. */
  readonly #scores = new Float64Array(POOL_SIZE);
  #best = 0;
  #count = 0;

  /** The score that the candidate last taken was added with. */
  get takenScore(): number {
    return this.#scores[this.#placeOf(-1)];
  }

  accepts(score: number): boolean {
    return this.#count < POOL_SIZE || score > this.#scores[this.#placeOf(POOL_SIZE - 1)];
  }

  /**
   * Makes a place, for the caller to fill in, for a score that it `accepts`. A full pool drops its worst.
   * Most samples are worse than what the pool has kept, so the search starts from that end.
   */
  add(score: number): Candidate {
    const order = this.#order;
    const scores = this.#scores;
    const best = this.#best;
    if (this.#count < POOL_SIZE) this.#count++;
    let at = this.#placeOf(this.#count - 1);
    const vacant = order[at];
    for (let before = (at - 1) & PLACE_MASK; at !== best && scores[before] < score; before = (at - 1) & PLACE_MASK) {
      order[at] = order[before];
      scores[at] = scores[before];
      at = before;
    }
    order[at] = vacant;
    scores[at] = score;
    return this.#candidates[vacant];
  }

  /** Takes out the best, which is valid until the next `add`. */
  take(): Candidate | undefined {
    if (this.#count === 0) return undefined;
    const candidate = this.#candidates[this.#order[this.#best]];
    this.#best = this.#placeOf(1);
    this.#count--;
    return candidate;
  }

  clear(): void {
    this.#count = 0;
  }

  #placeOf(rank: number): number {
    return (this.#best + rank) & PLACE_MASK;
  }
}
