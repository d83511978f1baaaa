import { Slice } from '../../../protocol/slice.ts';
import { OutOfMemoryError } from '../../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import type { ListTree } from './list-tree.ts';
import { END } from './numbering.ts';
import { type Detail, PostingReader } from './posting-reader.ts';
import { HEADER_BYTES, type Postings } from './postings.ts';

/** More than a numeric bucket has that may be split, so none of those is ever left half copied. */
const ENTRIES_PER_STEP = 2048;
/** Going to a list and exchanging its blocks takes as long as copying so many entries. */
const ENTRIES_PER_LIST = 16;

/** At each rest, whether it may go on at once. It may not while memory is refused. */
export type Sweeping = Generator<boolean, void, void>;

/** Writes posting lists anew, in the present numbers and without the documents that are gone. */
export class Sweep {
  readonly #postings: Postings;
  readonly #occurrences = new Slice();
  /** The copy that is being made. A long list stays in use, and may grow, until its copy has caught up. */
  #copy: Pointer;
  /** The old number of the last entry that was dealt with. */
  #copiedUpTo = 0;

  constructor(postings: Postings) {
    this.#postings = postings;
    this.#copy = postings.arena.allocateZeroed(HEADER_BYTES);
  }

  *through(tree: ListTree, detail: Detail): Sweeping {
    const { lists } = tree;
    let work = 0;
    for (let list = lists.first(); list !== NULL; ) {
      work += ENTRIES_PER_LIST + this.#postings.count(list);
      const outcome = this.#postings.holdsOldNumbers(list) ? this.#rewrite(list, detail) : 'done';
      if (outcome === 'done') {
        const next = lists.next(list);
        if (this.#postings.count(list) === 0) tree.delete(list);
        list = next;
      }
      if (list === NULL || (outcome === 'done' && work < ENTRIES_PER_STEP)) continue;
      const key = lists.keyOf(list).copy();
      yield outcome !== 'refused';
      list = lists.atOrAfter(key);
      work = 0;
    }
  }

  relocate(): void {
    this.#copy = this.#postings.arena.relocate(this.#copy);
    this.#postings.relocate(this.#copy);
  }

  dispose(): void {
    this.#postings.clear(this.#copy);
    this.#postings.arena.free(this.#copy);
  }

  #rewrite(list: Pointer, detail: Detail): 'done' | 'unfinished' | 'refused' {
    try {
      if (!this.#copySome(list, detail)) return 'unfinished';
      this.#postings.replace(list, this.#copy);
      return 'done';
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      this.#postings.clear(this.#copy);
      this.#copiedUpTo = 0;
      return 'refused';
    }
  }

  /** Returns whether the copy is complete. */
  #copySome(list: Pointer, detail: Detail): boolean {
    const postings = this.#postings;
    const reader = new PostingReader(postings, list, detail, false);
    for (let left = ENTRIES_PER_STEP; left > 0; left--) {
      const old = reader.seek(this.#copiedUpTo + 1);
      this.#copiedUpTo = old === END ? 0 : old;
      if (old === END) return true;
      const document = postings.numbering.fromOld(old);
      if (document > 0)
        postings.append(this.#copy, document, detail === 'none' ? undefined : reader.occurrences(this.#occurrences));
    }
    return false;
  }
}
