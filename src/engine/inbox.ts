import type { Connection } from './connection.ts';
import type { LookAhead } from './look-ahead.ts';
import type { SendQueue } from './send-queue.ts';

/**
 * Gathers the short requests that one turn of the loop reads from many clients, and runs them together.
 * Their keys can then be prefetched as a pipeline's are, and no system call comes between them to push
 * the engine's code out of the processor's cache.
 */
export class Inbox {
  readonly #lookAhead: LookAhead;
  readonly #sendQueue: SendQueue;
  readonly #connections: (Connection | undefined)[] = [];
  #count = 0;
  #next = 0;

  constructor(lookAhead: LookAhead, sendQueue: SendQueue) {
    this.#lookAhead = lookAhead;
    this.#sendQueue = sendQueue;
  }

  /** Takes a connection whose query buffer holds nothing but what it has just read. */
  add(connection: Connection): void {
    this.#connections[this.#count++] = connection;
    this.#sendQueue.schedule();
  }

  run(): void {
    let prefetchedTo = 0;
    while (this.#next < this.#count) {
      const next = this.#next++;
      if (next >= prefetchedTo) prefetchedTo = this.#prefetch(next);
      const connection = this.#connections[next] as Connection;
      this.#connections[next] = undefined;
      connection.resume();
    }
    this.#next = 0;
    this.#count = 0;
  }

  #prefetch(first: number): number {
    if (first === this.#count - 1) return this.#count;
    let next = first;
    while (next < this.#count && !this.#lookAhead.isFull) {
      const { client, query } = this.#connections[next++] as Connection;
      this.#lookAhead.note(client.db.keys, query.block, 0, query.length);
    }
    this.#lookAhead.fetch();
    return next;
  }
}
