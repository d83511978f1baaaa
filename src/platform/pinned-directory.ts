import { type BigIntStats, closeSync, openSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { DiskError } from '../persistence/disk.ts';

export function isSameFile(a: BigIntStats | undefined, b: BigIntStats): boolean {
  return a?.ino === b.ino && a.dev === b.dev;
}

function openIfReadable(path: string): number | undefined {
  try {
    return openSync(path, 'r');
  } catch {
    return undefined;
  }
}

/** The directory that a path led to at first, whatever becomes of that path. */
export class PinnedDirectory {
  readonly #path: string;
  readonly #identity: BigIntStats;
  /** Keeps a new directory from getting this one's inode number. Windows does not reuse those so soon. */
  readonly #fd: number | undefined;

  constructor(path: string) {
    this.#path = realpathSync(path);
    this.#identity = statSync(this.#path, { bigint: true });
    this.#fd = process.platform === 'win32' ? undefined : openIfReadable(this.#path);
  }

  /** Where it is now, or undefined if it is gone. Only Linux tells where a directory has been moved to. */
  find(): string | undefined {
    if (this.#isAt(this.#path)) return this.#path;
    try {
      const path = readlinkSync(`/proc/self/fd/${this.#fd}`);
      return this.#isAt(path) ? path : undefined;
    } catch {
      return undefined;
    }
  }

  /** The same, but a directory that is gone is a DiskError. */
  locate(): string {
    const path = this.find();
    if (path === undefined) throw new DiskError(`The directory ${this.#path} has been moved or removed`);
    return path;
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }

  #isAt(path: string): boolean {
    try {
      return isSameFile(statSync(path, { bigint: true }), this.#identity);
    } catch {
      return false;
    }
  }
}
