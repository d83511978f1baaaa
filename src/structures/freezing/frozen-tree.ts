import { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../arena/pointer.ts';
import { BACKWARD, FORWARD, type RadixTree } from '../radix-tree/radix-tree.ts';
import type { FrozenRecords } from './freezer.ts';

/** What to do when a command finds or adds a record, for each tree. */
type TreeWatches = Map<Pointer, (record: Pointer, isNew: boolean) => void>;

interface Captured<T> {
  readonly key: string;
  readonly item: T;
}

/** The records of a radix tree as they were. Each is captured when the walk or a command first comes to it. */
export class FrozenTree<T> implements FrozenRecords<T> {
  readonly #layout: RadixTree;
  readonly #tree: Pointer;
  readonly #watches: TreeWatches;
  readonly #capture: (record: Pointer) => T;
  /** A binary heap of what is captured and not handed out yet, with the least key first. */
  readonly #waiting: Captured<T>[] = [];
  /** Only records with keys after `#walkedKey`, up to `#lastKey` and not among these are left to capture. */
  readonly #seenKeys = new Set<string>();
  readonly #lastKey: string = '';
  #walkedKey = '';
  #uncapturedCount: number;

  /** The layout must be one that no command uses. No key may be empty. */
  constructor(layout: RadixTree, tree: Pointer, watches: TreeWatches, capture: (record: Pointer) => T) {
    this.#layout = layout;
    this.#tree = tree;
    this.#watches = watches;
    this.#capture = capture;
    this.#uncapturedCount = layout.size(tree);
    if (this.#uncapturedCount === 0) return;
    this.#lastKey = this.#keyOf(layout.first(tree, BACKWARD));
    watches.set(tree, this.see);
  }

  readonly see = (record: Pointer, isNew = false): void => {
    if (this.#uncapturedCount === 0) return;
    const key = this.#keyOf(record);
    if (key <= this.#walkedKey || key > this.#lastKey || this.#seenKeys.has(key)) return;
    this.#seenKeys.add(key);
    if (isNew) return;
    this.#push({ key, item: this.#capture(record) });
    // A tree is emptied before it is freed, so its address is never watched after that.
    if (--this.#uncapturedCount === 0) this.#watches.delete(this.#tree);
  };

  /** In the order of their keys, once. The tree may change between any two. */
  *items(): Generator<T> {
    const waiting = this.#waiting;
    while (this.#uncapturedCount > 0 || waiting.length > 0) {
      const isNextKnown = this.#uncapturedCount === 0 || (waiting.length > 0 && waiting[0].key <= this.#walkedKey);
      if (isNextKnown) {
        yield this.#pop();
      } else {
        // Finding a record is what has it seen.
        this.#walkedKey = this.#keyOf(this.#layout.seek(this.#tree, Slice.of(this.#walkedKey), FORWARD, false));
        this.#seenKeys.delete(this.#walkedKey);
      }
    }
  }

  /** Gives up the records that are not captured yet. */
  abandon(): void {
    if (this.#uncapturedCount > 0) this.#watches.delete(this.#tree);
    this.#uncapturedCount = 0;
  }

  #keyOf(record: Pointer): string {
    return this.#layout.keyOf(record).toString();
  }

  #push(captured: Captured<T>): void {
    const heap = this.#waiting;
    let at = heap.length;
    for (; at > 0 && heap[(at - 1) >> 1].key > captured.key; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = captured;
  }

  #pop(): T {
    const heap = this.#waiting;
    const { item } = heap[0];
    const last = heap.pop() as Captured<T>;
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = at * 2 + 1) {
      if (child + 1 < heap.length && heap[child + 1].key < heap[child].key) child++;
      if (last.key < heap[child].key) break;
      heap[at] = heap[child];
    }
    if (at < heap.length) heap[at] = last;
    return item;
  }
}
