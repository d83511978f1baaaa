import * as fs from 'node:fs';
import { promisify } from 'node:util';
import { type Disk, DiskError, type DiskFile } from '../persistence/disk.ts';
import { lockPath } from './path-lock.ts';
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
  throw new DiskError(describeSystemError(cause), { cause });
}

function attempt<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    fail(error);
  }
}

class SystemFile implements DiskFile {
  readonly #fd: number;
  readonly #onClosed: () => void;
  /** A descriptor that closed under one of these could be given to another file before the thread uses it. */
  readonly #underWay = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(fd: number, onClosed: () => void) {
    this.#fd = fd;
    this.#onClosed = onClosed;
  }

  writeNow(bytes: Buffer, start: number, end: number): number {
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
      .then(this.#onClosed, this.#onClosed);
    return this.#closing;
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
  #isClosed = false;

  open(path: string, mode: keyof typeof FLAGS): DiskFile {
    this.#requireOpen();
    const fd = attempt(() => fs.openSync(path, FLAGS[mode], OWNER_ONLY));
    const file = new SystemFile(fd, () => this.#openFiles.delete(file));
    this.#openFiles.add(file);
    return file;
  }

  sizeOf(path: string): number | undefined {
    return attempt(() => fs.statSync(path, { throwIfNoEntry: false })?.size);
  }

  readText(path: string): string {
    return attempt(() => fs.readFileSync(path, 'latin1'));
  }

  list(directory: string): string[] {
    return attempt(() => fs.readdirSync(directory));
  }

  makeDirectory(path: string): void {
    attempt(() => fs.mkdirSync(path, { recursive: true, mode: OWNER_ONLY_DIRECTORY }));
  }

  truncate(path: string, size: number): void {
    attempt(() =>
      withDescriptor(path, 'r+', (fd) => {
        fs.ftruncateSync(fd, size);
        fs.fsyncSync(fd);
      }),
    );
  }

  rename(from: string, to: string): void {
    this.#requireOpen();
    attempt(() => freeingInBackground(to, () => fs.renameSync(from, to)));
  }

  remove(path: string): void {
    attempt(() => freeingInBackground(path, () => fs.rmSync(path, { force: true })));
  }

  syncDirectoryNow(path: string): void {
    try {
      if (IS_POSIX) withDescriptor(path, 'r', fs.fsyncSync);
    } catch (error) {
      failUnlessUnsupported(error);
    }
  }

  async syncDirectory(path: string): Promise<void> {
    if (!IS_POSIX) return;
    const directory = await fs.promises.open(path).catch(fail);
    await directory
      .sync()
      .catch(failUnlessUnsupported)
      .finally(() => directory.close());
  }

  lock(path: string): Promise<() => Promise<void>> {
    return lockPath(path).catch((error) => (error instanceof DiskError ? Promise.reject(error) : fail(error)));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(Array.from(this.#openFiles, (file) => file.close()));
  }

  #requireOpen(): void {
    if (this.#isClosed) throw new DiskError('The server is closed');
  }
}
