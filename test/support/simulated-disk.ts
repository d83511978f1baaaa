import { basename, dirname } from 'node:path';
import { type Disk, DiskError, type DiskFile, type DiskLock, LockedError } from '../../src/persistence/disk.ts';
import { asBuffer } from '../../src/runtime/node/bytes.ts';

/** Contents are replaced, never changed, so that a crash's image can share them. */
interface Inode {
  bytes: Buffer;
  synced: Buffer;
  openCount: number;
}

/** What survives besides what was synced: everything, as after `kill -9`; nothing; only names; or half of the bytes. */
export const CRASHES = ['kill', 'power', 'power, names kept', 'power, torn'] as const;
export type Crash = (typeof CRASHES)[number];

export type Change = 'create' | 'write' | 'sync' | 'rename' | 'remove' | 'truncate' | 'sync-directory';

const NO_BYTES = Buffer.alloc(0);

/** Windows refuses to rename a file over one that is open. */
export type DiskRules = 'posix' | 'windows';

/** A file system in memory that knows what is durable. Directories are entries too. */
export class SimulatedDisk implements Disk {
  readonly processId = 1;
  /** Called before each change, which it may refuse by throwing a DiskError. */
  beforeChange: (change: Change, path: string) => void = () => {};
  /** Writes take what fits, and then fail. */
  freeBytes = Number.POSITIVE_INFINITY;
  readonly #rules: DiskRules;
  readonly #names = new Map<string, Inode>();
  readonly #durableNames = new Map<string, Inode>();
  readonly #locked = new Set<string>();

  /** Tests run under Windows's rules unless they ask otherwise, since whatever works there works anywhere. */
  constructor(rules: DiskRules = 'windows') {
    this.#rules = rules;
  }

  /** The disk as the next start would find it. */
  after(crash: Crash): SimulatedDisk {
    const disk = new SimulatedDisk(this.#rules);
    const names = crash === 'power' ? this.#durableNames : this.#names;
    for (const [path, { bytes, synced }] of names) {
      const torn = bytes.subarray(0, (synced.length + bytes.length) >> 1);
      const isReachable = names.has(dirname(path)) || dirname(dirname(path)) === '/';
      if (isReachable) disk.put(path, crash === 'kill' ? bytes : crash === 'power, torn' ? torn : synced);
    }
    return disk;
  }

  put(path: string, contents: Buffer | string): void {
    const bytes = typeof contents === 'string' ? Buffer.from(contents, 'latin1') : contents;
    const inode = { bytes, synced: bytes, openCount: 0 };
    this.#names.set(path, inode);
    this.#durableNames.set(path, inode);
  }

  /** Every file's contents, by path. */
  contents(): Record<string, string> {
    return Object.fromEntries(Array.from(this.#names.keys(), (path) => [path, this.readText(path)]));
  }

  pin(): void {}

  unpin(): void {}

  isSameDirectory(a: string, b: string): boolean {
    return a === b;
  }

  open(path: string, mode: 'read' | 'create' | 'append'): DiskFile {
    if (mode === 'create') {
      this.beforeChange('create', path);
      this.#names.set(path, { bytes: NO_BYTES, synced: NO_BYTES, openCount: 0 });
    }
    const inode = this.#inode(path);
    const writeNow = (bytes: Buffer, start: number, end: number) => {
      this.beforeChange('write', path);
      const count = Math.min(end - start, this.freeBytes);
      if (this.freeBytes === 0) throw new DiskError('No space left on device');
      this.freeBytes -= count;
      inode.bytes = Buffer.concat([inode.bytes, bytes.subarray(start, start + count)]);
      return count;
    };
    const syncNow = () => {
      this.beforeChange('sync', path);
      inode.synced = inode.bytes;
    };
    let isOpen = true;
    inode.openCount++;
    const closeNow = () => {
      if (isOpen) inode.openCount--;
      isOpen = false;
    };
    return {
      closeNow,
      writeNow,
      syncNow,
      write: (bytes) =>
        later(() => {
          for (let at = 0; at < bytes.length; ) at += writeNow(asBuffer(bytes), at, bytes.length);
        }),
      read: (target, position) => later(() => inode.bytes.subarray(position).copy(target)),
      sync: () => later(syncNow),
      close: () => later(closeNow),
    };
  }

  sizeOf(path: string): number | undefined {
    return this.#names.get(path)?.bytes.length;
  }

  readText(path: string): string {
    return this.#inode(path).bytes.toString('latin1');
  }

  list(directory: string): string[] {
    return [...this.#names.keys()].filter((path) => dirname(path) === directory).map((path) => basename(path));
  }

  makeDirectory(path: string): void {
    if (!this.#names.has(path)) this.open(path, 'create').closeNow();
  }

  truncate(path: string, size: number): void {
    this.beforeChange('truncate', path);
    const inode = this.#inode(path);
    inode.bytes = inode.synced = inode.bytes.subarray(0, size);
  }

  rename(from: string, to: string): void {
    this.beforeChange('rename', to);
    if (this.#rules === 'windows' && this.#names.get(to)?.openCount) throw new DiskError('Operation not permitted');
    this.#names.set(to, this.#inode(from));
    this.#names.delete(from);
  }

  remove(path: string): void {
    this.beforeChange('remove', path);
    this.#names.delete(path);
  }

  syncDirectoryNow(directory: string): void {
    this.beforeChange('sync-directory', directory);
    for (const path of this.#durableNames.keys()) if (dirname(path) === directory) this.#durableNames.delete(path);
    for (const [path, inode] of this.#names) if (dirname(path) === directory) this.#durableNames.set(path, inode);
  }

  syncDirectory(directory: string): Promise<void> {
    return later(() => this.syncDirectoryNow(directory));
  }

  async lock(path: string): Promise<DiskLock> {
    if (this.#locked.has(path)) throw new LockedError(path, { pid: this.processId });
    this.#locked.add(path);
    return { isHeld: () => true, release: () => void this.#locked.delete(path) };
  }

  async close(): Promise<void> {}

  #inode(path: string): Inode {
    const inode = this.#names.get(path);
    if (!inode) throw new DiskError('No such file or directory');
    return inode;
  }
}

function later<T>(work: () => T): Promise<T> {
  return Promise.resolve().then(work);
}
