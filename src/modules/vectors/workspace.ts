import { MAX_BATCH } from './kernel-memory.ts';
import { NodeHeap } from './node-heap.ts';

const LAST_STAMP = 255;
const MAX_FOLLOWED = 6;

/** A set of node numbers that is emptied in no time: a member is a byte that holds the current stamp. */
class NodeSet {
  stamps = new Uint8Array(0);
  stamp = 0;
  /** No byte from here on holds any stamp. */
  #usedCount = 0;

  /** Empties it, for nodes below `count`. */
  clear(count: number): void {
    if (count > this.stamps.length) this.stamps = new Uint8Array(2 * count);
    if (this.stamp === LAST_STAMP) {
      this.stamps.fill(0, 0, this.#usedCount);
      this.stamp = 0;
      this.#usedCount = 0;
    }
    this.stamp++;
    this.#usedCount = Math.max(this.#usedCount, count);
  }

  add(node: number): void {
    this.stamps[node] = this.stamp;
  }

  has(node: number): boolean {
    return this.stamps[node] === this.stamp;
  }
}

/** What one operation on a graph works with. Nothing in it outlasts the operation, so all graphs share one. */
export class Workspace {
  readonly seen = new NodeSet();
  /** The nodes whose links are yet to be followed, by their negated distances. */
  readonly frontier = new NodeHeap();
  /** The nearest nodes so far, with the farthest of them on top. */
  readonly found = new NodeHeap();
  /** The links that are being followed. */
  readonly followed = new Int32Array(MAX_FOLLOWED);
  /** The nodes to be measured next, and their vectors. */
  readonly batch = new Int32Array(MAX_BATCH);
  readonly vectors = new Int32Array(MAX_BATCH);
}

let shared: Workspace | undefined;

export function sharedWorkspace(): Workspace {
  shared ??= new Workspace();
  return shared;
}
