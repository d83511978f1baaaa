import type { Memory } from './memory.ts';
import { NULL, type Pointer } from './pointer.ts';

/** The classes up to 512 bytes, and how many slots of each are kept. */
const CACHED_CLASSES = 64;
const MAX_SLOTS = 255;

/**
 * The small slots that were freed last, chained through their first word. A full cache evicts one key for each
 * that it takes, and handing the slot straight on spares both a visit to its slab, which is in cold memory.
 */
export class SlotCache {
  readonly #memory: Memory;
  readonly #heads = new Int32Array(CACHED_CLASSES);
  readonly #counts = new Uint8Array(CACHED_CLASSES);

  constructor(memory: Memory) {
    this.#memory = memory;
  }

  /** Returns whether there was room for it. */
  put(sizeClass: number, slot: Pointer): boolean {
    if (sizeClass < 0 || sizeClass >= CACHED_CLASSES || this.#counts[sizeClass] === MAX_SLOTS) return false;
    this.#memory.setPointer(slot, 0, this.#heads[sizeClass] as Pointer);
    this.#heads[sizeClass] = slot;
    this.#counts[sizeClass]++;
    return true;
  }

  /** A slot of this class, or NULL. */
  take(sizeClass: number): Pointer {
    const slot = sizeClass < CACHED_CLASSES ? (this.#heads[sizeClass] as Pointer) : NULL;
    if (slot === NULL) return NULL;
    this.#heads[sizeClass] = this.#memory.getPointer(slot, 0);
    this.#counts[sizeClass]--;
    return slot;
  }

  drain(release: (slot: Pointer) => void): void {
    for (let sizeClass = 0; sizeClass < CACHED_CLASSES; sizeClass++)
      for (let slot = this.take(sizeClass); slot !== NULL; slot = this.take(sizeClass)) release(slot);
  }
}
