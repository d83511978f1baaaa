import type { Arena } from '../../../structures/arena/arena.ts';
import { NULL } from '../../../structures/arena/pointer.ts';

/** Beyond every document's number. */
export const END = 2 ** 30 - 1;

/**
 * Documents are numbered from 1 as they are indexed, and one that changes gets a new number. A sweep closes the gaps
 * and keeps the order. Until it ends, whatever is stamped with the old generation holds old numbers, which this
 * translates.
 */
export class Numbering {
  /** 0 or 1. */
  generation = 0;
  /** A word for each old number below `#oldEnd`, as `fromOld` gives it. */
  map = NULL;
  readonly #arena: Arena;
  #oldEnd = 0;
  #gapCount = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** Starts a generation, once `map` is filled in. */
  begin(oldEnd: number, newEnd: number): void {
    this.generation ^= 1;
    this.#oldEnd = oldEnd;
    this.#gapCount = oldEnd - newEnd;
  }

  end(): void {
    if (this.map !== NULL) this.#arena.free(this.map);
    this.map = NULL;
  }

  /** The number that a document has now. For one that was gone, minus the number of the next. */
  fromOld(oldNumber: number): number {
    return oldNumber < this.#oldEnd ? this.#arena.getInt(this.map, oldNumber) : oldNumber - this.#gapCount;
  }

  /** For a document that has come since the generation began. */
  toOld(number: number): number {
    return number + this.#gapCount;
  }
}
