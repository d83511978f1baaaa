import { LockBusyError } from '../errors.ts';
import { LockNode } from '../locks/lock-node.ts';
import { type Locks, locksOn } from '../locks/locks.ts';
import type { Link } from '../redis/link.ts';
import { repeat } from '../repeat.ts';
import { ignore, type Report } from '../report.ts';
import type { Journal, JournalEntry } from './journal.ts';

interface FlusherOptions {
  readonly name: string;
  readonly leaseMs: number;
  readonly batchSize?: number;
  readonly everyMs?: number;
  write(batch: JournalEntry[], signal: AbortSignal): Promise<void>;
}

const DEFAULT_BATCH_SIZE = 100;

/** Moves the journal to the source. One process does so at a time, which keeps each id's writes in order. */
export class Flusher {
  readonly #journal: Journal;
  readonly #options: FlusherOptions;
  readonly #locks: Locks;
  readonly #stop: () => Promise<void>;
  /** Halved by a failure, so that an entry which the source always refuses ends up alone and holds up no other. */
  #batchSize: number;

  constructor(link: Link, journal: Journal, options: FlusherOptions, report: Report) {
    this.#journal = journal;
    this.#options = options;
    // Writes that are in danger of eviction should leave all the sooner.
    this.#locks = locksOn([new LockNode(link, true)]);
    this.#batchSize = options.batchSize ?? DEFAULT_BATCH_SIZE;
    this.#stop = repeat(options.everyMs ?? 1000, () => this.#tryFlush(0), report);
  }

  /** Resolves once the source has all that the journal had. */
  async flush(): Promise<void> {
    // A turn at a time, since an endless wait for the lock would sit out an outage in silence.
    let isFlushed = false;
    while (!isFlushed) isFlushed = await this.#tryFlush(this.#options.leaseMs);
  }

  async close(): Promise<void> {
    await this.#stop();
    await this.flush();
  }

  /** Resolves to false if another process was flushing all the while. */
  async #tryFlush(waitMs: number): Promise<boolean> {
    if ((await this.#journal.size()) === 0) return true;
    const { name, leaseMs } = this.#options;
    const lock = await this.#locks.acquire(`write-back:${name}`, { ttlMs: leaseMs, waitMs }).catch((error) => {
      if (!(error instanceof LockBusyError)) throw error;
    });
    if (!lock) return false;
    await this.#drain(lock.signal).finally(() => lock.release().catch(ignore));
    return true;
  }

  async #drain(signal: AbortSignal): Promise<void> {
    const { write, batchSize = DEFAULT_BATCH_SIZE } = this.#options;
    const mark = await this.#journal.mark();
    for (;;) {
      const batch = await this.#journal.peek(mark, this.#batchSize);
      if (batch.length === 0) return;
      signal.throwIfAborted();
      try {
        await write(batch, signal);
      } catch (error) {
        this.#batchSize = Math.ceil(batch.length / 2);
        await this.#journal.postpone(mark, batch).catch(ignore);
        throw error;
      }
      await this.#journal.confirm(mark, batch);
      this.#batchSize = Math.min(batchSize, this.#batchSize * 2);
    }
  }
}
