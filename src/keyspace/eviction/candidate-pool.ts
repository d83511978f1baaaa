import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Slice } from '../../protocol/slice.ts';

const POOL_SIZE = 16;
const KEPT_NAME_BYTES = 1024;

/** A key by name, since its entry may move or be deleted while it waits. */
export class Candidate {
  dbIndex = 0;
  /** The higher, the sooner it should go. */
  score = 0;
  readonly name = new ByteBuffer();
}

/** The best keys to evict of all that were sampled, so that each eviction gains from the samples of earlier ones. */
export class CandidatePool {
  /** The first `#count` are in use, by rising score. */
  readonly #candidates = Array.from({ length: POOL_SIZE }, () => new Candidate());
  #count = 0;

  accepts(score: number): boolean {
    return this.#count < POOL_SIZE || score > this.#candidates[0].score;
  }

  /** Takes a key whose score it `accepts`. A full pool drops its worst. */
  add(dbIndex: number, key: Slice, score: number): void {
    const candidates = this.#candidates;
    let at = this.#count < POOL_SIZE ? this.#count++ : 0;
    const candidate = candidates[at];
    for (; at > 0 && candidates[at - 1].score >= score; at--) candidates[at] = candidates[at - 1];
    for (; at + 1 < this.#count && candidates[at + 1].score < score; at++) candidates[at] = candidates[at + 1];
    candidates[at] = candidate;
    candidate.dbIndex = dbIndex;
    candidate.score = score;
    if (candidate.name.capacity > KEPT_NAME_BYTES) candidate.name.release();
    candidate.name.length = 0;
    candidate.name.append(key);
  }

  /** Takes out the best, which is valid until the next `add`. */
  take(): Candidate | undefined {
    return this.#count === 0 ? undefined : this.#candidates[--this.#count];
  }

  clear(): void {
    this.#count = 0;
  }
}
