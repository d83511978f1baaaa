import { createHash, randomBytes, randomInt } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { delay } from '#runtime/timers';
import { LockedError } from '../persistence/disk.ts';
import { clearTimeout, setInterval } from '../runtime/node/real-timers.ts';
import { describeOwner, findLiveOwner, LEASE_MS } from './lock-owner.ts';
import { PinnedDirectory } from './pinned-directory.ts';

// Node has no flock. Each contender makes a lock file of its own beside the path, and only then looks for others,
// so of any two at least one sees the other. No name is used by two, which makes it safe to remove a dead owner's.

const RENEWAL_MS = 1000;
/** A holder that was just killed needs a moment to end. */
const PATIENCE_MS = 600;
const MAX_BACK_OFF_MS = 100;
const OWNER_ONLY = 0o600;

/** Fake timers leave this one alone. */
const uptimeMs = (): number => process.uptime() * 1000;

/** One server's claim to a path. It ends with its process or thread. */
export class PathLock {
  readonly name: string;
  readonly #directory: PinnedDirectory;
  readonly #prefix: string;
  readonly #url: string | undefined;
  /** The server's other locks. One lies here too if its directory was moved here. */
  readonly #siblings: ReadonlySet<PathLock>;
  #fd: number | undefined;
  #heartbeat: NodeJS.Timeout | undefined;
  #renewedMs = 0;
  /** Added to the uptime, this gives the file system's time. */
  #epochMs = 0;
  #isTaken = false;

  /** Rejects with a LockedError if another server has the path. */
  static async take(path: string, url: string | undefined, siblings: ReadonlySet<PathLock>): Promise<PathLock> {
    const lock = new PathLock(path, url, siblings);
    try {
      await lock.#contend(path);
    } catch (error) {
      lock.release();
      throw error;
    }
    lock.#heartbeat = setInterval(() => lock.#renew(), RENEWAL_MS).unref();
    return lock;
  }

  private constructor(path: string, url: string | undefined, siblings: ReadonlySet<PathLock>) {
    this.#directory = new PinnedDirectory(dirname(path));
    this.#prefix = `.lock-${createHash('sha256').update(basename(path)).digest('hex').slice(0, 12)}-`;
    this.name = this.#prefix + randomBytes(6).toString('hex');
    this.#url = url;
    this.#siblings = siblings;
  }

  /** Whether another server has given this one up for dead, as it may after a long stall. That is for good. */
  get isTaken(): boolean {
    if (this.#isOverdue()) this.#renew();
    return this.#isTaken;
  }

  liesIn(directory: string): boolean {
    this.#renew();
    return fs.existsSync(join(directory, this.name));
  }

  release(): void {
    clearTimeout(this.#heartbeat);
    try {
      this.#withdraw();
    } catch {
      // Whoever finds the file will see that its owner has ended.
    }
    this.#directory.close();
  }

  async #contend(path: string): Promise<void> {
    const deadlineMs = uptimeMs() + PATIENCE_MS;
    for (;;) {
      const owners = await Promise.all(
        this.#rivals().map(async (rival) => (await findLiveOwner(rival)) ?? fs.rmSync(rival, { force: true })),
      );
      const owner = owners.find((each) => each !== undefined);
      if (owner && uptimeMs() >= deadlineMs) throw new LockedError(path, owner);
      if (!owner && this.#claim()) return;
      await delay(randomInt(MAX_BACK_OFF_MS));
    }
  }

  #rivals(): string[] {
    const directory = this.#directory.locate();
    const own = [this, ...this.#siblings].map(({ name }) => name);
    const names = fs.readdirSync(directory).filter((name) => name.startsWith(this.#prefix) && !own.includes(name));
    return names.map((name) => join(directory, name));
  }

  /** Makes the lock file, and keeps it if it is the only one. */
  #claim(): boolean {
    const fd = fs.openSync(join(this.#directory.locate(), this.name), 'wx', OWNER_ONLY);
    this.#fd = fd;
    try {
      fs.writeSync(fd, describeOwner(fd, this.#url));
    } catch {
      // On a full disk the file stays empty, and its renewals alone show that it is alive.
    }
    this.#renewedMs = uptimeMs();
    this.#epochMs = fs.fstatSync(fd).mtimeMs - this.#renewedMs;
    if (this.#rivals().length === 0) return true;
    this.#withdraw();
    return false;
  }

  #withdraw(): void {
    if (this.#fd === undefined) return;
    fs.closeSync(this.#fd);
    this.#fd = undefined;
    fs.rmSync(join(this.#directory.locate(), this.name), { force: true });
  }

  #isOverdue(): boolean {
    return uptimeMs() - this.#renewedMs > LEASE_MS / 2;
  }

  #renew(): void {
    const directory = this.#directory.find();
    if (this.#isTaken) return;
    try {
      if (directory === undefined || (this.#fd !== undefined && fs.existsSync(join(directory, this.name)))) {
        const seconds = (this.#epochMs + uptimeMs()) / 1000;
        if (this.#fd !== undefined) fs.futimesSync(this.#fd, seconds, seconds);
        this.#renewedMs = uptimeMs();
      } else if (this.#isOverdue()) {
        this.#isTaken = true;
      } else {
        // No server removes a lock that is renewed in time, so somebody has tidied up.
        this.#withdraw();
        this.#isTaken = !this.#claim();
      }
    } catch {
      // The file system is in trouble, and the next renewal looks again.
    }
  }
}
