// A binary heap in an array, with the greatest item by `compare` at index 0.

type Comparison<Item> = (a: Item, b: Item) => number;

export function heapify<Item>(items: Item[], compare: Comparison<Item>): void {
  for (let at = (items.length >> 1) - 1; at >= 0; at--) sink(items, at, items[at], compare);
}

/** Puts an item in the place of the one at `start`, and lets it sink to where it belongs. */
export function sink<Item>(items: Item[], start: number, item: Item, compare: Comparison<Item>): void {
  let at = start;
  for (let child = 2 * at + 1; child < items.length; at = child, child = 2 * at + 1) {
    if (child + 1 < items.length && compare(items[child + 1], items[child]) > 0) child++;
    if (compare(item, items[child]) >= 0) break;
    items[at] = items[child];
  }
  items[at] = item;
}
