import type { Log } from '../engine/host.ts';
import { type Disk, LockedError } from './disk.ts';

/** The files that this server has claimed, so that no second one writes them. A claim lasts until it closes. */
export class Locks {
  readonly #disk: Disk;
  readonly #log: Log;
  readonly #claims = new Map<string, Promise<(() => Promise<void>) | undefined>>();
  #isClosed = false;

  constructor(disk: Disk, log: Log) {
    this.#disk = disk;
    this.#log = log;
  }

  /** Rejects with a LockedError if another server has the path. */
  async hold(path: string): Promise<void> {
    if (this.#isClosed) throw new LockedError('The server is closing');
    const claim = this.#claims.get(path) ?? this.#claim(path);
    this.#claims.set(path, claim);
    await claim;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#claims.values()].map(async (claim) => (await claim)?.()));
  }

  #claim(path: string): Promise<(() => Promise<void>) | undefined> {
    return this.#disk.lock(path).catch((error: Error) => {
      if (error instanceof LockedError) {
        this.#claims.delete(path);
        throw new LockedError(`Another server is using ${path}. Stop it, or give this one a dir of its own.`);
      }
      // Some file systems cannot hold a socket, and Redis runs on them all the same.
      this.#log('warning', `Can't guard ${path} against a second server: ${error.message}`);
      return undefined;
    });
  }
}
