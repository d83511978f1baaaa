import type { Slice } from '../../../protocol/slice.ts';
import type { Hasher } from '../../../structures/hash-table/hasher.ts';

/** Remembers what was compiled from short texts. Each text has one slot, so a hit makes no string and no object. */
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
    const index = (this.#hasher.hash(source) >>> 1) % this.#slots.length;
    const slot = this.#slots[index];
    if (slot?.source.equals(source)) return slot.compiled;
    this.misses++;
    const compiled = this.#compile(source);
    this.#slots[index] = { source: source.copy(), compiled };
    return compiled;
  }
}
