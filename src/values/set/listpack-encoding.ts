import type { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import { END, type Position } from '../../structures/packs/lean-pack.ts';
import type { ValueStore } from '../value-store.ts';
import type { SetEncoding } from './set-encoding.ts';

/** A small set of short members, in a lean pack in order of arrival. A place is a position in that. */
export class ListpackEncoding implements SetEncoding {
  readonly name = 'listpack';
  readonly #store: ValueStore;

  constructor(store: ValueStore) {
    this.#store = store;
  }

  create(): Pointer {
    return leanPack.create(this.#store.arena);
  }

  count(set: Pointer): number {
    return leanPack.count(this.#store.arena, set);
  }

  has(set: Pointer, member: Slice): boolean {
    return leanPack.find(this.#store.arena, set, member, 1) !== END;
  }

  add(set: Pointer, member: Slice): Pointer {
    return leanPack.insert(this.#store.arena, set, END, member);
  }

  delete(set: Pointer, member: Slice): Pointer {
    const position = leanPack.find(this.#store.arena, set, member, 1);
    return position === END ? set : leanPack.remove(this.#store.arena, set, position, 1);
  }

  read(set: Pointer, place: number, into: Slice): Slice {
    return leanPack.read(this.#store.arena, set, place as Position, into);
  }

  randomPlace(set: Pointer): number {
    return leanPack.seek(this.#store.arena, set, this.#store.random.below(this.count(set)));
  }

  forEachPlace(set: Pointer, visit: (place: number) => void): void {
    const { arena } = this.#store;
    for (let at = leanPack.seek(arena, set, 0); at !== END; at = leanPack.skip(arena, set, at, 1)) visit(at);
  }

  memoryBytes(set: Pointer): number {
    return this.#store.arena.sizeOf(set);
  }

  dispose(set: Pointer): boolean {
    this.#store.arena.free(set);
    return true;
  }
}
