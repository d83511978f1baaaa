import type { Slice } from '../../../protocol/slice.ts';
import type { Hasher } from '../../../structures/hash-table/hasher.ts';

/** How many slots a text may be in. A cache has a multiple of this. */
const WAYS = 8;

/** Remembers what was compiled from short texts. A hit makes no string and no object. */
export class CompiledCache<Compiled> {
  /** How often it has had to compile a text that it keeps. */
  misses = 0;
  readonly #hasher: Hasher;
  readonly #maxSourceBytes: number;
  readonly #compile: (source: Slice) => Compiled;
  readonly #slots: ({ source: Slice; compiled: Compiled } | undefined)[];

  constructor(hasher: Hasher, slotCount: number, maxSourceBytes: number, compile: (source: Slice) => Compiled) {
    this.#hasher = hasher;
    this.#maxSourceBytes = maxSourceBytes;
    this.#compile = compile;
    this.#slots = Array.from({ length: slotCount }, () => undefined);
  }

  get(source: Slice): Compiled {
    if (source.length > this.#maxSourceBytes) return this.#compile(source);
    const slots = this.#slots;
    const first = ((this.#hasher.hash(source) >>> 1) % (slots.length / WAYS)) * WAYS;
    for (let index = first; index < first + WAYS; index++) {
      const slot = slots[index];
      if (slot?.source.equals(source)) return slot.compiled;
    }
    const compiled = this.#compile(source);
    // The slots take turns, so that texts which are used together do not keep evicting each other.
    slots[first + (this.misses++ % WAYS)] = { source: source.copy(), compiled };
    return compiled;
  }
}
