import type { HeapBudget } from '../engine/memory/heap-budget.ts';
import type { CachedScript } from './cached-script.ts';

/** Of the heap's limit. */
const HEAP_SHARE = 1 / 6;

/** The cached scripts that have their code, which takes many times their source. Those used least recently lose it. */
export class CompiledScripts {
  readonly #heap: HeapBudget;
  readonly #bytesByScript = new Map<CachedScript, number>();
  #totalBytes = 0;

  constructor(heap: HeapBudget) {
    this.#heap = heap;
  }

  readonly noteGrowth = (grown: CachedScript, bytes: number): void => {
    this.#bytesByScript.set(grown, (this.#bytesByScript.get(grown) ?? 0) + bytes);
    this.#totalBytes += bytes;
    this.#heap.claimUnchecked(bytes);
    const maxBytes = this.#heap.limitBytes * HEAP_SHARE;
    if (this.#totalBytes <= maxBytes) return;
    // A quarter goes at once, so that many scripts share the cost of sorting.
    for (const script of [...this.#bytesByScript.keys()].sort((a, b) => a.lastUse - b.lastUse)) {
      if (script !== grown) this.drop(script);
      if (this.#totalBytes <= maxBytes * 0.75) return;
    }
  };

  drop(script: CachedScript): void {
    const bytes = this.#bytesByScript.get(script) ?? 0;
    this.#bytesByScript.delete(script);
    this.#totalBytes -= bytes;
    this.#heap.release(bytes);
    script.dropCode();
  }
}
