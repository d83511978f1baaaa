import { parseDouble } from '../../protocol/double.ts';
import { DoubleText } from '../../protocol/double-text.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ValueStore } from '../../values/value.ts';
import { TypeId } from '../../values/value.ts';
import { CheckedListpack } from './packed.ts';

/**
 * Decides whether a well-formed listpack can serve as a hash, set or sorted set as it is. Any doubt
 * is a no: the elements are then added one by one, which converts them or names the fault.
 */
export class Adoption {
  readonly #store: ValueStore;
  readonly #pack = new CheckedListpack();
  readonly #scoreText = new DoubleText();
  #hashes = new Int32Array(0);

  constructor(store: ValueStore) {
    this.#store = store;
  }

  admits(typeId: number, bytes: Slice, count: number): boolean {
    const { limits } = this.#store;
    if (typeId === TypeId.set)
      return count <= limits.setMaxListpackEntries && this.#isDistinct(bytes, count, false, limits.setMaxListpackValue);
    const pairCount = count / 2;
    if (count % 2 !== 0) return false;
    if (typeId === TypeId.hash)
      return pairCount <= limits.hashMaxListpackEntries && this.#isDistinct(bytes, pairCount, true, Infinity);
    return (
      pairCount <= limits.zsetMaxListpackEntries &&
      this.#isDistinct(bytes, pairCount, true, Infinity) &&
      this.#isSorted(bytes)
    );
  }

  /** Whether the names all have different hashes, and are no longer than `maxBytes`. */
  #isDistinct(bytes: Slice, count: number, arePaired: boolean, maxBytes: number): boolean {
    const size = 2 << (32 - Math.clz32(count));
    if (this.#hashes.length < size) this.#hashes = new Int32Array(size);
    const hashes = this.#hashes.fill(0, 0, size);
    for (const pack = this.#pack.reopen(bytes); !pack.isAtEnd; ) {
      const name = pack.next();
      if (name.length > maxBytes) return false;
      const hash = this.#store.hasher.hash(name) || 1;
      let slot = hash & (size - 1);
      for (; hashes[slot] !== 0; slot = (slot + 1) & (size - 1)) if (hashes[slot] === hash) return false;
      hashes[slot] = hash;
      if (arePaired) pack.next();
    }
    return true;
  }

  /** Whether members are in order, and scores spelled as replies spell them. */
  #isSorted(bytes: Slice): boolean {
    const pack = this.#pack.reopen(bytes);
    let previous: Slice | undefined;
    let previousScore = 0;
    for (let slot: 0 | 1 = 0; !pack.isAtEnd; slot = slot === 0 ? 1 : 0) {
      const member = pack.next(slot);
      const order = previous ? member.compare(previous) : 0;
      const text = pack.next(slot === 0 ? 1 : 0);
      const score = parseDouble(text);
      if (score === undefined || Object.is(score, -0) || !this.#scoreText.of(score).equals(text)) return false;
      if (previous && !(score > previousScore || (score === previousScore && order > 0))) return false;
      previous = member;
      previousScore = score;
    }
    return true;
  }
}
