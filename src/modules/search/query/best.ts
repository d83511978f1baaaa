import { heapify, sink } from '../../../structures/binary-heap.ts';

/** Keeps the first so many of all that it is offered, by some order. */
export class Best<Item> {
  readonly #capacity: number;
  readonly #compare: (a: Item, b: Item) => number;
  /** Once it is full, a binary heap with the last at its top. */
  readonly #items: Item[] = [];

  constructor(capacity: number, compare: (a: Item, b: Item) => number) {
    this.#capacity = capacity;
    this.#compare = compare;
  }

  get isFull(): boolean {
    return this.#items.length >= this.#capacity;
  }

  wouldKeep(item: Item): boolean {
    return !this.isFull || (this.#capacity > 0 && this.#compare(item, this.#items[0]) < 0);
  }

  /** For an item that it would keep. */
  add(item: Item): void {
    const items = this.#items;
    if (this.isFull) return sink(items, 0, item, this.#compare);
    items.push(item);
    if (this.isFull) heapify(items, this.#compare);
  }

  /** Nothing can be added afterwards. */
  inOrder(): Item[] {
    return this.#items.sort(this.#compare);
  }
}
