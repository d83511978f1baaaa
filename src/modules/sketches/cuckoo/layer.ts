import type { Arena } from '../../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';

/** No fingerprint is 0. */
export const EMPTY = 0;
export const NOWHERE = -1;

/**
 * A reusable view of one layer: a power of two of buckets, each of a few slots, each of one byte.
 *
 * An item has two buckets. The low bits of its hash choose one, and either follows from the other and the
 * fingerprint. So a fingerprint can move to its other bucket, or to a smaller layer, without its item.
 */
export class CuckooLayer {
  readonly #arena: Arena;
  #part = NULL;
  #start = 0;
  #bucketMask = 0;
  #bucketSize = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get slotCount(): number {
    return (this.#bucketMask + 1) * this.#bucketSize;
  }

  point(part: Pointer, start: number, bucketCount: number, bucketSize: number): this {
    this.#part = part;
    this.#start = start;
    this.#bucketMask = (bucketCount - 1) | 0;
    this.#bucketSize = bucketSize | 0;
    return this;
  }

  at(slot: number): number {
    return this.#bytes[this.#start + slot];
  }

  /** Returns what the slot held. */
  exchange(slot: number, fingerprint: number): number {
    const old = this.at(slot);
    this.#arena.watcher?.beforeChange(this.#part, slot, slot + 1);
    this.#bytes[this.#start + slot] = fingerprint;
    return old;
  }

  /** The first slot that holds `wanted` in an item's two buckets, or NOWHERE. */
  find(hash: number, fingerprint: number, wanted: number): number {
    const slot = this.#findIn(hash, wanted);
    return slot === NOWHERE ? this.#findIn(otherBucket(hash, fingerprint), wanted) : slot;
  }

  /** Where both buckets are the same one, it counts twice, as in Redis. */
  count(hash: number, fingerprint: number): number {
    return this.#countIn(hash, fingerprint) + this.#countIn(otherBucket(hash, fingerprint), fingerprint);
  }

  /** Stores a fingerprint if one of its buckets has room. */
  put(hash: number, fingerprint: number): boolean {
    const slot = this.find(hash, fingerprint, EMPTY);
    if (slot !== NOWHERE) this.exchange(slot, fingerprint);
    return slot !== NOWHERE;
  }

  /**
   * Stores a fingerprint in the place of another, which moves to its other bucket, and so on. The slots take turns
   * in giving way, so no chance is involved. If that finds no room, every move is undone.
   */
  displace(hash: number, fingerprint: number, maxMoves: number): boolean {
    let bucket = hash;
    let homeless = fingerprint;
    for (let move = 0; move < maxMoves; move++) {
      homeless = this.exchange(this.#firstSlotOf(bucket) + (move % this.#bucketSize), homeless);
      bucket = otherBucket(bucket, homeless);
      const slot = this.#findIn(bucket, EMPTY);
      if (slot === NOWHERE) continue;
      this.exchange(slot, homeless);
      return true;
    }
    for (let move = maxMoves - 1; move >= 0; move--) {
      bucket = otherBucket(bucket, homeless);
      homeless = this.exchange(this.#firstSlotOf(bucket) + (move % this.#bucketSize), homeless);
    }
    return false;
  }

  /** Not kept in a field, which would keep the page from going back to the system. */
  get #bytes(): Uint8Array {
    return this.#arena.block(this.#part).bytes;
  }

  #firstSlotOf(hash: number): number {
    return Math.imul(hash & this.#bucketMask, this.#bucketSize);
  }

  #findIn(hash: number, wanted: number): number {
    const first = this.#firstSlotOf(hash);
    const bytes = this.#bytes;
    for (let slot = first; slot < first + this.#bucketSize; slot++)
      if (bytes[this.#start + slot] === wanted) return slot;
    return NOWHERE;
  }

  #countIn(hash: number, fingerprint: number): number {
    const first = this.#firstSlotOf(hash);
    let count = 0;
    for (let slot = first; slot < first + this.#bucketSize; slot++) if (this.at(slot) === fingerprint) count++;
    return count;
  }
}

function otherBucket(hash: number, fingerprint: number): number {
  return hash ^ Math.imul(fingerprint, 0x5bd1e995);
}
