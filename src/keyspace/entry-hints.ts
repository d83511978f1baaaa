import { NULL, type Pointer } from '../structures/arena/pointer.ts';

/** Many times a batch of the prefetcher, so that few of its keys displace each other. */
const HINTS = 1024;

/**
 * The entries that the prefetcher has lately seen in one table, by their hashes. Finding a key here instead of searching
 * its bucket again, together with `slotsWith`, makes commands about a twentieth faster. Another key may have the same
 * hash, so a hint must be checked.
 */
export class EntryHints {
  /** Pairs of a hash and an entry. */
  readonly #words = new Int32Array(HINTS * 2);

  /** An entry that is in the table and has this hash, or NULL. */
  get(hash: number): Pointer {
    const at = placeOf(hash);
    return this.#words[at] === hash ? (this.#words[at + 1] as Pointer) : NULL;
  }

  set(hash: number, entry: Pointer): void {
    const at = placeOf(hash);
    this.#words[at] = hash;
    this.#words[at + 1] = entry;
  }

  /** For an entry that leaves the table or moves. */
  delete(hash: number): void {
    this.#words[placeOf(hash) + 1] = NULL;
  }
}

function placeOf(hash: number): number {
  return (hash & (HINTS - 1)) << 1;
}
