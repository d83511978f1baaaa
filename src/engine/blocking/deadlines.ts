/** A place in a Deadlines heap. */
export interface Deadline<T> {
  readonly atMs: number;
  readonly item: T;
  index: number;
}

/** A binary heap that gives the earliest deadline first, and lets any be withdrawn. */
export class Deadlines<T> {
  readonly #heap: Deadline<T>[] = [];

  get size(): number {
    return this.#heap.length;
  }

  get earliest(): Deadline<T> | undefined {
    return this.#heap[0];
  }

  add(atMs: number, item: T): Deadline<T> {
    const deadline = { atMs, item, index: this.#heap.length };
    this.#settle(deadline, deadline.index);
    return deadline;
  }

  remove(deadline: Deadline<T>): void {
    const last = this.#heap.pop() as Deadline<T>;
    if (last !== deadline) this.#settle(last, deadline.index);
  }

  /** Finds a deadline's place, starting from a vacant one. */
  #settle(deadline: Deadline<T>, vacant: number): void {
    const heap = this.#heap;
    let at = vacant;
    while (at > 0 && heap[(at - 1) >> 1].atMs > deadline.atMs) at = this.#move(heap[(at - 1) >> 1], at);
    for (let child = at * 2 + 1; child < heap.length; child = at * 2 + 1) {
      if (child + 1 < heap.length && heap[child + 1].atMs < heap[child].atMs) child++;
      if (heap[child].atMs >= deadline.atMs) break;
      at = this.#move(heap[child], at);
    }
    this.#move(deadline, at);
  }

  /** Returns the place it left. */
  #move(deadline: Deadline<T>, to: number): number {
    const from = deadline.index;
    this.#heap[to] = deadline;
    deadline.index = to;
    return from;
  }
}
