import type { HeapBudget } from '../memory/heap-budget.ts';

type Label = 'name' | 'lib-name' | 'lib-ver';

/** A connection's own claim covers labels up to this length, so a client can name itself while the heap is full. */
const FREE_CHARS = 256;

function claimedBytesOf(text: string): number {
  return Math.max(0, text.length - FREE_CHARS);
}

/** What a client says of itself, for CLIENT LIST. */
export class ClientLabels {
  readonly #heap: HeapBudget;
  readonly #texts: Record<Label, string> = { name: '', 'lib-name': '', 'lib-ver': '' };

  constructor(heap: HeapBudget) {
    this.#heap = heap;
  }

  /** Of all together. */
  get length(): number {
    return Object.values(this.#texts).reduce((sum, text) => sum + text.length, 0);
  }

  get(label: Label): string {
    return this.#texts[label];
  }

  /** Throws an OOM error if the heap has no room for a long text. */
  set(label: Label, text: string): void {
    this.#heap.claim(claimedBytesOf(text));
    this.#heap.release(claimedBytesOf(this.#texts[label]));
    this.#texts[label] = text;
  }

  clear(): void {
    for (const label of ['name', 'lib-name', 'lib-ver'] as const) this.set(label, '');
  }
}
