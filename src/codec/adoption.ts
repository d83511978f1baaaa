import { parseDouble } from '../protocol/double.ts';
import { DoubleText } from '../protocol/double-text.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Hasher } from '../structures/hash-table/hasher.ts';
import { CheckedListpack } from './packed.ts';

/**
 * Decides whether a well-formed listpack can serve as a hash, set or sorted set as it is. Any doubt
 * is a no: the elements are then added one by one, which converts them or names the fault.
 */
export class ListpackAdoption {
  readonly #pack = new CheckedListpack();
  readonly #scoreText = new DoubleText();
  #hashes = new Int32Array(0);

  /** Whether the names all have different hashes, and are no longer than `maxBytes`. */
  isDistinct(hasher: Hasher, bytes: Slice, count: number, arePaired: boolean, maxBytes = Infinity): boolean {
    const size = 2 << (32 - Math.clz32(count));
    if (this.#hashes.length < size) this.#hashes = new Int32Array(size);
    const hashes = this.#hashes.fill(0, 0, size);
    for (const pack = this.#pack.reopen(bytes); !pack.isAtEnd; ) {
      const name = pack.next();
      if (name.length > maxBytes) return false;
      const hash = hasher.hash(name) || 1;
      let slot = hash & (size - 1);
      for (; hashes[slot] !== 0; slot = (slot + 1) & (size - 1)) if (hashes[slot] === hash) return false;
      hashes[slot] = hash;
      if (arePaired) pack.next();
    }
    return true;
  }

  /** Whether members are in order, and scores spelled as replies spell them. */
  isSorted(bytes: Slice): boolean {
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
