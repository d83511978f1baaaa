import type { Arena } from '../structures/arena/arena.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import * as timedHash from '../structures/entries/timed-hash.ts';
import * as expiryHeap from '../structures/expiry/expiry-heap.ts';
import { firstExpiryOf, timedHeaderOf } from '../values/hash/first-expiry.ts';

/** The hashes of a database that have a field with a TTL, ordered by the first of those to expire. */
export class FieldTtlIndex {
  readonly #arena: Arena;
  #heap = NULL;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get size(): number {
    return expiryHeap.size(this.#arena, this.#heap);
  }

  /** The key whose field expires first, if that is before this time. Otherwise NULL. */
  firstBefore(timeMs: number): Pointer {
    const arena = this.#arena;
    if ((expiryHeap.firstTime(arena, this.#heap) ?? timeMs) >= timeMs) return NULL;
    return timedHash.keyEntry(arena, expiryHeap.firstItem(arena, this.#heap));
  }

  /** Takes note of a key of any type that has arrived or changed. */
  update(entry: Pointer): void {
    const arena = this.#arena;
    const header = timedHeaderOf(arena, entry);
    if (header === NULL) return;
    const firstMs = firstExpiryOf(arena, entry);
    if (firstMs === undefined) return this.delete(entry);
    timedHash.setKeyEntry(arena, header, entry);
    this.#heap = expiryHeap.set(arena, this.#heap, header, firstMs);
  }

  /** Takes note of a key of any type that is leaving. */
  delete(entry: Pointer): void {
    const header = this.#heap === NULL ? NULL : timedHeaderOf(this.#arena, entry);
    if (header !== NULL) this.#heap = expiryHeap.remove(this.#arena, this.#heap, header);
  }

  /** Takes note of a key of any type whose entry may have moved, and relocates its header if it has one. */
  follow(entry: Pointer): void {
    const arena = this.#arena;
    const header = timedHeaderOf(arena, entry);
    if (header === NULL) return;
    timedHash.setKeyEntry(arena, header, entry);
    keyEntry.setValue(arena, entry, expiryHeap.relocateItem(arena, this.#heap, header));
  }

  *compact(): Walk {
    if (this.#heap !== NULL) this.#heap = this.#arena.relocate(this.#heap);
    for (let segment = 0; expiryHeap.relocateSegment(this.#arena, this.#heap, segment); segment++) yield;
  }

  /** Frees up to `steps` pieces without touching any hash. Returns true once all are gone. */
  dispose(steps: number): boolean {
    this.#heap = expiryHeap.dispose(this.#arena, this.#heap, steps);
    return this.#heap === NULL;
  }
}
