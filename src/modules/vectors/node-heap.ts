const FIRST_CAPACITY = 1024;

/** A binary heap of numbers by their keys, with the greatest key on top. Of equal keys, the greatest number is. */
export class NodeHeap {
  size = 0;
  #keys = new Float64Array(FIRST_CAPACITY);
  #nodes = new Int32Array(FIRST_CAPACITY);

  get topKey(): number {
    return this.#keys[0];
  }

  get topNode(): number {
    return this.#nodes[0];
  }

  /** Also gives up the room that an unusually large search took. */
  clear(): void {
    this.size = 0;
    if (this.#keys.length > 16 * FIRST_CAPACITY) this.#resize(FIRST_CAPACITY);
  }

  push(key: number, node: number): void {
    if (this.size === this.#keys.length) this.#resize(2 * this.size);
    const keys = this.#keys;
    const nodes = this.#nodes;
    let at = this.size++;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (keys[parent] > key || (keys[parent] === key && nodes[parent] > node)) break;
      keys[at] = keys[parent];
      nodes[at] = nodes[parent];
      at = parent;
    }
    keys[at] = key;
    nodes[at] = node;
  }

  pop(): void {
    this.size--;
    this.replaceTop(this.#keys[this.size], this.#nodes[this.size]);
  }

  replaceTop(key: number, node: number): void {
    const keys = this.#keys;
    const nodes = this.#nodes;
    const { size } = this;
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      const right = child + 1;
      // The processor could not predict a branch on which child is greater.
      if (right < size)
        child += keys[right] === keys[child] ? +(nodes[right] > nodes[child]) : +(keys[right] > keys[child]);
      if (key > keys[child] || (key === keys[child] && node > nodes[child])) break;
      keys[at] = keys[child];
      nodes[at] = nodes[child];
      at = child;
    }
    keys[at] = key;
    nodes[at] = node;
  }

  /** Empties the heap, and returns its `limit` least keys in order, with their numbers. */
  drain(limit = this.size): Ranking {
    while (this.size > limit) this.pop();
    const ranking = { nodes: new Int32Array(this.size), distances: new Float64Array(this.size) };
    for (let i = this.size - 1; i >= 0; i--) {
      ranking.nodes[i] = this.topNode;
      ranking.distances[i] = this.topKey;
      this.pop();
    }
    return ranking;
  }

  #resize(capacity: number): void {
    const [keys, nodes] = [new Float64Array(capacity), new Int32Array(capacity)];
    keys.set(this.#keys.subarray(0, this.size));
    nodes.set(this.#nodes.subarray(0, this.size));
    this.#keys = keys;
    this.#nodes = nodes;
  }
}

/** Nodes and their distances, the nearest first. */
export interface Ranking {
  readonly nodes: Int32Array;
  readonly distances: Float64Array;
}
