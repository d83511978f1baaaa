import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { type Disk, DiskError, type DiskFile, type DiskLock } from '../persistence/disk.ts';
import { PathLock } from './path-lock.ts';
import { isSameFile, PinnedDirectory } from './pinned-directory.ts';
import { describeSystemError, errorCode } from './system-error.ts';

const OWNER_ONLY = 0o600;
const OWNER_ONLY_DIRECTORY = 0o700;
const FLAGS = { read: 'r', create: 'w', append: fs.constants.O_WRONLY | fs.constants.O_APPEND };
/** Windows can neither open a directory to sync it nor replace a file that is open. */
const IS_POSIX = process.platform !== 'win32';

const read = promisify(fs.read);
const write = promisify(fs.write);
const fdatasync = promisify(fs.fdatasync);
const close = promisify(fs.close);

function fail(cause: unknown): never {
  throw cause instanceof DiskError ? cause : new DiskError(describeSystemError(cause), { cause });
}

function attempt<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    fail(error);
  }
}

interface FileOwner {
  /** Throws if no more may be written. */
  requireLocks(): void;
  closed(): void;
}

class SystemFile implements DiskFile {
  readonly #fd: number;
  readonly #owner: FileOwner;
  /** A descriptor that closed under one of these could be given to another file before the thread uses it. */
  readonly #underWay = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(fd: number, owner: FileOwner) {
    this.#fd = fd;
    this.#owner = owner;
  }

  writeNow(bytes: Buffer, start: number, end: number): number {
    this.#owner.requireLocks();
    try {
      return fs.writeSync(this.#openFd(), bytes, start, end - start);
    } catch (error) {
      fail(error);
    }
  }

  async write(bytes: Buffer): Promise<void> {
    for (let at = 0; at < bytes.length; )
      at += (await this.#track(write(this.#openFd(), bytes, at, bytes.length - at, null))).bytesWritten;
  }

  async read(target: Buffer, position: number): Promise<number> {
    return (await this.#track(read(this.#openFd(), target, 0, target.length, position))).bytesRead;
  }

  syncNow(): void {
    attempt(() => fs.fdatasyncSync(this.#openFd()));
  }

  async sync(): Promise<void> {
    await this.#track(fdatasync(this.#openFd()));
  }

  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#underWay)
      .then(() => close(this.#fd))
      .then(this.#owner.closed, this.#owner.closed);
    return this.#closing;
  }

  closeNow(): void {
    if (this.#closing) return;
    this.#closing = Promise.resolve();
    this.#owner.closed();
    try {
      fs.closeSync(this.#fd);
    } catch {
      // The descriptor is gone all the same, and fsync has reported what matters.
    }
  }

  #openFd(): number {
    if (this.#closing) throw new DiskError('The file is closed');
    return this.#fd;
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#underWay.add(work);
    return work.catch(fail).finally(() => this.#underWay.delete(work));
  }
}

/** Freeing a big file's blocks takes long, and falls to whoever lets go of it last: here, a thread that closes it. */
function freeingInBackground(path: string, unlink: () => void): void {
  const isHeld = IS_POSIX && fs.statSync(path, { throwIfNoEntry: false })?.isFile() && isReadable(path);
  const fd = isHeld ? fs.openSync(path, 'r') : undefined;
  try {
    unlink();
  } finally {
    if (fd !== undefined) fs.close(fd, () => {});
  }
}

/** Windows may keep the name of a removed file taken until it is closed. */
function removeOnWindows(path: string): void {
  if (!fs.existsSync(path)) return;
  const aside = `${path}.removed-${randomUUID()}`;
  fs.renameSync(path, aside);
  fs.rmSync(aside);
}

function isReadable(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** Some file systems have no fsync for directories. */
function failUnlessUnsupported(error: unknown): void {
  if (errorCode(error) !== 'EINVAL' && errorCode(error) !== 'EBADF') fail(error);
}

function withDescriptor(path: string, flags: string, work: (fd: number) => void): void {
  const fd = fs.openSync(path, flags);
  try {
    work(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** One server's use of the file system. */
export class SystemDisk implements Disk {
  readonly processId = process.pid;
  readonly #openFiles = new Set<SystemFile>();
  readonly #pins = new Map<string, PinnedDirectory>();
  readonly #locks = new Set<PathLock>();
  #isClosed = false;

  pin(directory: string): void {
    this.unpin(directory);
    const pinned = attempt(() => new PinnedDirectory(this.#locate(directory)));
    this.#pins.set(directory, pinned);
  }

  unpin(directory: string): void {
    this.#pins.get(directory)?.close();
    this.#pins.delete(directory);
  }

  open(path: string, mode: keyof typeof FLAGS): DiskFile {
    this.#requireOpen();
    const fd = attempt(() => fs.openSync(this.#locate(path), FLAGS[mode], OWNER_ONLY));
    const file: SystemFile = new SystemFile(fd, {
      requireLocks: this.#requireLocks,
      closed: () => void this.#openFiles.delete(file),
    });
    this.#openFiles.add(file);
    return file;
  }

  sizeOf(path: string): number | undefined {
    return attempt(() => fs.statSync(this.#locate(path), { throwIfNoEntry: false })?.size);
  }

  readText(path: string): string {
    return attempt(() => fs.readFileSync(this.#locate(path), 'latin1'));
  }

  list(directory: string): string[] {
    return attempt(() => fs.readdirSync(this.#locate(directory)));
  }

  isSameDirectory(a: string, b: string): boolean {
    const identityOf = (path: string): fs.BigIntStats => fs.statSync(this.#locate(path), { bigint: true });
    try {
      return isSameFile(identityOf(a), identityOf(b));
    } catch {
      return false;
    }
  }

  makeDirectory(path: string): void {
    attempt(() => fs.mkdirSync(this.#locate(path), { recursive: true, mode: OWNER_ONLY_DIRECTORY }));
  }

  truncate(path: string, size: number): void {
    attempt(() =>
      withDescriptor(this.#locate(path), 'r+', (fd) => {
        fs.ftruncateSync(fd, size);
        fs.fsyncSync(fd);
      }),
    );
  }

  rename(from: string, to: string): void {
    this.#requireOpen();
    const target = this.#locate(to);
    attempt(() => freeingInBackground(target, () => fs.renameSync(this.#locate(from), target)));
  }

  remove(path: string): void {
    const target = this.#locate(path);
    if (IS_POSIX) attempt(() => freeingInBackground(target, () => fs.rmSync(target, { force: true })));
    else attempt(() => removeOnWindows(target));
  }

  syncDirectoryNow(path: string): void {
    try {
      if (IS_POSIX) withDescriptor(this.#locate(path), 'r', fs.fsyncSync);
    } catch (error) {
      failUnlessUnsupported(error);
    }
  }

  async syncDirectory(path: string): Promise<void> {
    if (!IS_POSIX) return;
    const directory = await fs.promises.open(this.#locate(path)).catch(fail);
    await directory
      .sync()
      .catch(failUnlessUnsupported)
      .finally(() => directory.close());
  }

  async lock(path: string, url: string | undefined): Promise<DiskLock> {
    const lock = await PathLock.take(this.#locate(path), url, this.#locks).catch(fail);
    this.#locks.add(lock);
    return {
      isHeld: () => lock.liesIn(dirname(this.#locate(path))),
      release: () => {
        if (this.#locks.delete(lock)) lock.release();
      },
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(Array.from(this.#openFiles, (file) => file.close()));
    for (const directory of this.#pins.keys()) this.unpin(directory);
  }

  /** Where a path's file really is: in the nearest pinned directory above it. */
  #locate(path: string): string {
    this.#requireLocks();
    for (let directory = path; ; directory = dirname(directory)) {
      const pinned = this.#pins.get(directory);
      if (pinned) return join(pinned.locate(), relative(directory, path));
      if (directory === dirname(directory)) return path;
    }
  }

  readonly #requireLocks = (): void => {
    for (const lock of this.#locks)
      if (lock.isTaken) throw new DiskError("Another server has taken over this server's directory");
  };

  #requireOpen(): void {
    if (this.#isClosed) throw new DiskError('The server is closed');
  }
}
