import { ignore } from '../report.ts';
import { keepRenewing } from '../watchdog.ts';
import type { Entries } from './entries.ts';

/**
 * Changes the truth and the cache together, for write-through and write-back alike.
 *
 * A write seizes the entry's lease before it changes the truth, and stores only if it still has the lease afterwards.
 * Writes that overlap cannot know which of them the source took last, so they leave the entry empty.
 */
export class Writer {
  readonly #entries: Entries;
  /** After this, a write that hangs lets its lease lapse, so that reads go on. */
  readonly #patienceMs: number;
  readonly #lastWrites = new Map<string, Promise<void>>();

  constructor(entries: Entries, patienceMs: number) {
    this.#entries = entries;
    this.#patienceMs = patienceMs;
  }

  /** Writes to one id take effect in the order of the calls. */
  write(id: string, payload: string, changeTruth: () => Promise<void>): Promise<void> {
    const before = this.#lastWrites.get(id);
    const written = Promise.resolve(before).then(() => this.#write(id, payload, changeTruth));
    const ended = written.catch(ignore).then(() => {
      if (this.#lastWrites.get(id) === ended) this.#lastWrites.delete(id);
    });
    this.#lastWrites.set(id, ended);
    return written;
  }

  async finish(): Promise<void> {
    await Promise.all(this.#lastWrites.values());
  }

  async #write(id: string, payload: string, changeTruth: () => Promise<void>): Promise<void> {
    const entries = this.#entries;
    const owner = await entries.seize(id);
    const giveUpAt = performance.now() + this.#patienceMs;
    const renew = async (): Promise<boolean> => performance.now() < giveUpAt && entries.renew(id, owner);
    const stopRenewing = keepRenewing(entries.leaseMs, renew);
    try {
      await changeTruth().finally(stopRenewing);
    } catch (error) {
      // A write that failed may have taken effect all the same.
      await entries.delete(id).catch(ignore);
      throw error;
    }
    if (!(await entries.store(id, owner, payload).catch(ignore))) await entries.delete(id);
  }
}
