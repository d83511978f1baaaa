import type { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as listpack from '../../structures/listpack.ts';
import { END, type Position } from '../../structures/listpack.ts';
import type { ValueStore } from '../value.ts';
import type { SetEncoding } from './set-encoding.ts';

/** A small set of short members, in order of arrival. A place is a position in the listpack. */
export class ListpackEncoding implements SetEncoding {
  readonly name = 'listpack';
  readonly #store: ValueStore;

  constructor(store: ValueStore) {
    this.#store = store;
  }

  create(): Pointer {
    return listpack.create(this.#store.arena);
  }

  count(set: Pointer): number {
    return listpack.count(this.#store.arena, set);
  }

  has(set: Pointer, member: Slice): boolean {
    return listpack.find(this.#store.arena, set, member, 1) !== END;
  }

  add(set: Pointer, member: Slice): Pointer {
    return listpack.append(this.#store.arena, set, member);
  }

  delete(set: Pointer, member: Slice): Pointer {
    const position = listpack.find(this.#store.arena, set, member, 1);
    return position === END ? set : listpack.remove(this.#store.arena, set, position, 1);
  }

  read(set: Pointer, place: number, into: Slice): Slice {
    return listpack.read(this.#store.arena, set, place as Position, into);
  }

  randomPlace(set: Pointer): number {
    return listpack.seek(this.#store.arena, set, this.#store.random.below(this.count(set)));
  }

  forEachPlace(set: Pointer, visit: (place: number) => void): void {
    const { arena } = this.#store;
    for (let at = listpack.first(arena, set); at !== END; at = listpack.next(arena, set, at)) visit(at);
  }

  memoryBytes(set: Pointer): number {
    return this.#store.arena.sizeOf(set);
  }

  dispose(set: Pointer): boolean {
    this.#store.arena.free(set);
    return true;
  }
}
