import { mixed } from '../../structures/bits.ts';

/** Numbers the IDs of a dump's nodes as they arrive. There may be millions, so they are kept off the heap. */
export class NodeIds {
  readonly #seed: number;
  #count = 0;
  #ids = new Float64Array(4);
  /** By the hash of an ID, its number plus one. It is at most half full. */
  #slots = new Int32Array(8);

  constructor(seed: number) {
    this.#seed = seed;
  }

  /** Returns false if the ID is taken. */
  add(id: number): boolean {
    if (this.#count === this.#ids.length) this.#grow();
    const slot = this.#slotOf(id);
    if (this.#slots[slot] !== 0) return false;
    this.#ids[this.#count] = id;
    this.#slots[slot] = ++this.#count;
    return true;
  }

  /** An unknown ID gives -1. */
  find(id: number): number {
    return this.#slots[this.#slotOf(id)] - 1;
  }

  #slotOf(id: number): number {
    const slots = this.#slots;
    let slot = mixed(mixed(id ^ this.#seed) + Math.floor(id / 2 ** 32)) & (slots.length - 1);
    while (slots[slot] !== 0 && this.#ids[slots[slot] - 1] !== id) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }

  #grow(): void {
    const old = this.#ids;
    this.#ids = new Float64Array(2 * old.length);
    this.#ids.set(old);
    this.#slots = new Int32Array(4 * old.length);
    for (let node = 0; node < old.length; node++) this.#slots[this.#slotOf(old[node])] = node + 1;
  }
}
