import type { Block } from '../../protocol/block.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Executor } from '../dispatch/executor.ts';
import type { Connection } from './connection.ts';
import type { LookAhead } from './look-ahead.ts';
import type { SendQueue } from './send-queue.ts';

/** A longer read is a batch by itself. */
export const MAX_GATHERED_READ_BYTES = 2048;
const MAX_GATHERED_BYTES = 32 * 1024;
/** After so many reads in a row from one client, no other is expected in the same turn. */
const LONE_READS = 16;

/**
 * Gathers the short reads of one turn of the loop from many clients, and runs them together. Their keys can then
 * be prefetched as a pipeline's are, and no system call comes between them to push the engine's code out of the
 * processor's cache.
 */
export class Inbox {
  /** The reads, end to end. */
  readonly bytes = new ByteBuffer();
  readonly #lookAhead: LookAhead;
  readonly #sendQueue: SendQueue;
  readonly #executor: Executor;
  /** For each read: whose it is, and where in `bytes` it ends. */
  readonly #connections: (Connection | undefined)[] = [];
  readonly #ends: number[] = [];
  #count = 0;
  #next = 0;
  #lastClientId = 0;
  #readsInARow = 0;

  constructor(lookAhead: LookAhead, sendQueue: SendQueue, executor: Executor) {
    this.#lookAhead = lookAhead;
    this.#sendQueue = sendQueue;
    this.#executor = executor;
  }

  /** Copies what a connection has just read. If it `mayAnswer`, replies may leave before this returns. */
  add(connection: Connection, block: Block, start: number, end: number, mayAnswer: boolean): void {
    if (this.bytes.length + end - start > MAX_GATHERED_BYTES) this.run();
    this.bytes.appendRange(block, start, end);
    this.#ends[this.#count] = this.bytes.length;
    this.#connections[this.#count++] = connection;
    const { id } = connection.client;
    this.#readsInARow = id === this.#lastClientId ? Math.min(this.#readsInARow + 1, LONE_READS) : 0;
    this.#lastClientId = id;
    if (mayAnswer && this.#readsInARow === LONE_READS) this.#sendQueue.flushAlone();
    else this.#sendQueue.schedule();
  }

  run(): void {
    if (this.#count === 0) return;
    const { block } = this.bytes;
    while (this.#next < this.#count) {
      const read = this.#next++;
      const start = this.#startOf(read);
      if (!this.#lookAhead.reaches(start)) this.#readAheadFrom(read);
      const connection = this.#connections[read] as Connection;
      this.#connections[read] = undefined;
      connection.process(block, start, this.#ends[read]);
    }
    this.#lookAhead.close();
    this.bytes.length = 0;
    this.#next = 0;
    this.#count = 0;
  }

  #startOf(read: number): number {
    return read === 0 ? 0 : this.#ends[read - 1];
  }

  #readAheadFrom(first: number): void {
    const lookAhead = this.#lookAhead;
    lookAhead.open(this.bytes.block);
    for (let read = first; read < this.#count && !lookAhead.isFull; read++) {
      const { client } = this.#connections[read] as Connection;
      lookAhead.read(this.#startOf(read), this.#ends[read], client.db.keys);
    }
    lookAhead.prefetch();
    this.#executor.startTiming();
  }
}
