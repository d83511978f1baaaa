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
    if (this.isFull) return this.#sink(item, 0);
    items.push(item);
    if (this.isFull) for (let at = (items.length >> 1) - 1; at >= 0; at--) this.#sink(items[at], at);
  }

  /** Nothing can be added afterwards. */
  inOrder(): Item[] {
    return this.#items.sort(this.#compare);
  }

  #sink(item: Item, start: number): void {
    const items = this.#items;
    let at = start;
    for (let child = 2 * at + 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && this.#compare(items[child + 1], items[child]) > 0) child++;
      if (this.#compare(item, items[child]) >= 0) break;
      items[at] = items[child];
    }
    items[at] = item;
  }
}
