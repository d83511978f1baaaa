import { basename } from '#runtime/paths';
import { PROCESS } from '#runtime/process';
import { runSoon } from '#runtime/timers';
import type { TextFiles } from '../../engine/host.ts';
import { type Disk, DiskError, type DiskFile, type DiskLock } from '../../persistence/disk.ts';
import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';
import { MemoryFile } from './memory-file.ts';
import { type Volume, volumeOf } from './volume.ts';

/** A long save or load gives the page a turn between its pieces, as it would while waiting for a real disk. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => runSoon(resolve));
}

/** Nothing can wait for a browser's storage. Replies do, and a failure stops the server: see `Host.pendingWrites`. */
function beginSync(volume: Volume): void {
  volume.sync().catch(() => {});
}

export const memoryTextFiles: TextFiles = {
  read: (path) => decodeLatin1(volumeOf(path).file(path).contents()),
  replace(path, contents) {
    volumeOf(path).put(path).append(encodeLatin1(contents));
    beginSync(volumeOf(path));
  },
};

/** One server's use of the page's file system. */
export class MemoryDisk implements Disk {
  readonly processId = PROCESS.id;
  #isClosed = false;

  /** Nothing here can move a directory. */
  pin(): void {}

  unpin(): void {}

  isSameDirectory(a: string, b: string): boolean {
    return a === b;
  }

  open(path: string, mode: 'read' | 'create' | 'append'): DiskFile {
    this.#requireOpen();
    const volume = volumeOf(path);
    const file = mode === 'create' ? volume.put(path) : volume.file(path);
    const writeNow = (bytes: Uint8Array, start: number, end: number): number => {
      this.#requireOpen();
      file.append(bytes.subarray(start, end));
      volume.changed();
      return end - start;
    };
    return {
      writeNow,
      async write(bytes) {
        writeNow(bytes, 0, bytes.length);
        await nextTurn();
      },
      read: (target, position) => nextTurn().then(() => file.read(target, position)),
      syncNow: () => beginSync(volume),
      sync: () => volume.sync(),
      close: async () => {},
      closeNow() {},
    };
  }

  sizeOf(path: string): number | undefined {
    const entry = volumeOf(path).entries.get(path);
    return entry instanceof MemoryFile ? entry.size : entry === undefined ? undefined : 0;
  }

  readText(path: string): string {
    return memoryTextFiles.read(path);
  }

  list(directory: string): string[] {
    return volumeOf(directory)
      .list(directory)
      .map(([path]) => basename(path));
  }

  makeDirectory(path: string): void {
    volumeOf(path).makeDirectory(path);
  }

  truncate(path: string, size: number): void {
    volumeOf(path).file(path).truncate(size);
    beginSync(volumeOf(path));
  }

  rename(from: string, to: string): void {
    this.#requireOpen();
    volumeOf(to).put(to, volumeOf(from).file(from));
    if (from !== to) this.remove(from);
  }

  remove(path: string): void {
    volumeOf(path).remove(path);
  }

  syncDirectoryNow(path: string): void {
    beginSync(volumeOf(path));
  }

  syncDirectory(path: string): Promise<void> {
    return volumeOf(path).sync();
  }

  /** A stored directory is locked as a whole when it is opened, and any other is one test node's own. */
  async lock(): Promise<DiskLock> {
    return { isHeld: () => true, release() {} };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
  }

  #requireOpen(): void {
    if (this.#isClosed) throw new DiskError('The server is closed');
  }
}
