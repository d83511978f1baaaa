import type { Int64 } from '../../protocol/integer.ts';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';

// A doubly linked list through records that also belong to a tree.
//
//     in its owner:    | first: 4 | last: 4 |      and for a TimeOrder    | is unsorted: 4 |
//     in each record:  | previous: 4 | next: 4 |

const [FIRST, LAST, IS_UNSORTED] = [0, 1, 2];
const [PREVIOUS, NEXT] = [0, 1];

/** Works on any chain whose ends and links lie at these words. */
export class Chain {
  protected readonly arena: Arena;
  protected readonly ends: number;
  readonly #links: number;

  constructor(arena: Arena, endsWord: number, linksWord: number) {
    this.arena = arena;
    this.ends = endsWord;
    this.#links = linksWord;
  }

  first(owner: Pointer): Pointer {
    return this.arena.getPointer(owner, this.ends + FIRST);
  }

  last(owner: Pointer): Pointer {
    return this.arena.getPointer(owner, this.ends + LAST);
  }

  next(record: Pointer): Pointer {
    return this.arena.getPointer(record, this.#links + NEXT);
  }

  append(owner: Pointer, record: Pointer): void {
    this.join(owner, this.last(owner), record);
    this.join(owner, record, NULL);
  }

  /** Takes out a record, if it is in the chain. */
  remove(owner: Pointer, record: Pointer): void {
    const previous = this.#previous(record);
    if (previous === NULL && this.first(owner) !== record) return;
    this.join(owner, previous, this.next(record));
    this.arena.setPointer(record, this.#links + PREVIOUS, NULL);
  }

  /** Follows a record that was relocated, if it is in the chain. */
  relink(owner: Pointer, from: Pointer, to: Pointer): void {
    const previous = this.#previous(to);
    if (previous === NULL && this.first(owner) !== from) return;
    this.join(owner, previous, to);
    this.join(owner, to, this.next(to));
  }

  /** Makes two records neighbours. NULL stands for the chain's end on that side. */
  protected join(owner: Pointer, left: Pointer, right: Pointer): void {
    const { arena } = this;
    if (left === NULL) arena.setPointer(owner, this.ends + FIRST, right);
    else arena.setPointer(left, this.#links + NEXT, right);
    if (right === NULL) arena.setPointer(owner, this.ends + LAST, left);
    else arena.setPointer(right, this.#links + PREVIOUS, left);
  }

  #previous(record: Pointer): Pointer {
    return this.arena.getPointer(record, this.#links + PREVIOUS);
  }
}

/**
 * A chain in the order of the time that each record starts with, and of arrival among equals. Records nearly always
 * arrive in order. Those that don't are sorted when the order is next needed, so that loading is never quadratic.
 */
export class TimeOrder extends Chain {
  timeOf(record: Pointer): Int64 {
    return this.arena.getInt64(record, 0);
  }

  isSorted(owner: Pointer): boolean {
    return this.arena.getInt(owner, this.ends + IS_UNSORTED) === 0;
  }

  add(owner: Pointer, record: Pointer): void {
    const last = this.last(owner);
    const time = this.timeOf(record);
    if (last === NULL || time >= this.timeOf(last)) return this.append(owner, record);
    const first = this.first(owner);
    if (this.isSorted(owner) && time < this.timeOf(first)) {
      this.join(owner, NULL, record);
      this.join(owner, record, first);
    } else {
      this.append(owner, record);
      this.arena.setInt(owner, this.ends + IS_UNSORTED, 1);
    }
  }

  /** The record with the least time, or NULL. The others follow it in order. */
  oldest(owner: Pointer): Pointer {
    if (!this.isSorted(owner)) {
      while (this.#mergeRuns(owner) > 1);
      this.arena.setInt(owner, this.ends + IS_UNSORTED, 0);
    }
    return this.first(owner);
  }

  /** One pass of a natural merge sort. Returns how many runs it has left. */
  #mergeRuns(owner: Pointer): number {
    let left = this.first(owner);
    this.join(owner, NULL, NULL);
    let runs = 0;
    for (; left !== NULL; runs++) {
      const middle = this.#afterRun(left);
      const end = middle === NULL ? NULL : this.#afterRun(middle);
      for (let right = middle; left !== middle || right !== end; ) {
        const takesLeft = right === end || (left !== middle && this.timeOf(left) <= this.timeOf(right));
        const record = takesLeft ? left : right;
        if (takesLeft) left = this.next(record);
        else right = this.next(record);
        this.append(owner, record);
      }
      left = end;
    }
    return runs;
  }

  #afterRun(start: Pointer): Pointer {
    let record = start;
    while (this.next(record) !== NULL && this.timeOf(record) <= this.timeOf(this.next(record)))
      record = this.next(record);
    return this.next(record);
  }
}
