import type { Config } from '../engine/config/config.ts';
import { ownUrl } from '../engine/config/own-url.ts';
import { type Disk, DiskError, type DiskLock } from './disk.ts';

/** The files that this server has claimed, so that no second one writes them. A claim lasts until it closes. */
export class Locks {
  readonly #disk: Disk;
  readonly #config: Config;
  readonly #held = new Map<string, DiskLock>();
  #lastClaim: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(disk: Disk, config: Config) {
    this.#disk = disk;
    this.#config = config;
  }

  /** Rejects with a LockedError if another server has the path, and with a DiskError if it cannot be locked. */
  async hold(path: string): Promise<void> {
    if (this.#isClosed) throw new DiskError('The server is closing');
    const claim = this.#lastClaim.then(() => this.#claim(path));
    this.#lastClaim = claim.catch(() => {});
    await claim;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#lastClaim;
    for (const lock of this.#held.values()) lock.release();
  }

  async #claim(path: string): Promise<void> {
    const earlier = this.#held.get(path);
    if (earlier?.isHeld()) return;
    this.#held.set(path, await this.#disk.lock(path, ownUrl(this.#config)));
    earlier?.release();
  }
}
