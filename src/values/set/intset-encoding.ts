import { type Int64, parseInt64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as intset from '../../structures/packs/intset.ts';
import type { ValueStore } from '../value-store.ts';
import type { SetEncoding } from './set-encoding.ts';

/** A small set of integers, in ascending order. A place is an index. */
export class IntsetEncoding implements SetEncoding {
  readonly name = 'intset';
  readonly #store: ValueStore;

  constructor(store: ValueStore) {
    this.#store = store;
  }

  create(): Pointer {
    return intset.create(this.#store.arena);
  }

  count(set: Pointer): number {
    return intset.count(this.#store.arena, set);
  }

  has(set: Pointer, member: Slice): boolean {
    return this.#indexOf(set, member) >= 0;
  }

  add(set: Pointer, member: Slice): Pointer {
    const { arena } = this.#store;
    const value = parseInt64(member) as Int64;
    return intset.insert(arena, set, ~intset.search(arena, set, value), value);
  }

  delete(set: Pointer, member: Slice): Pointer {
    const index = this.#indexOf(set, member);
    return index < 0 ? set : intset.remove(this.#store.arena, set, index);
  }

  read(set: Pointer, place: number, into: Slice): Slice {
    return into.pointAtInteger(intset.get(this.#store.arena, set, place));
  }

  randomPlace(set: Pointer): number {
    return this.#store.random.below(this.count(set));
  }

  forEachPlace(set: Pointer, visit: (place: number) => void): void {
    const count = this.count(set);
    for (let index = 0; index < count; index++) visit(index);
  }

  memoryBytes(set: Pointer): number {
    return this.#store.arena.sizeOf(set);
  }

  dispose(set: Pointer): boolean {
    this.#store.arena.free(set);
    return true;
  }

  #indexOf(set: Pointer, member: Slice): number {
    const value = parseInt64(member);
    return value === undefined ? -1 : intset.search(this.#store.arena, set, value);
  }
}
