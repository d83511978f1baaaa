// What persistence needs from a file system. `platform/` implements it with Node, and tests simulate it.
import { fromByteString } from '../protocol/bytes.ts';

/** The message names only the cause, as in "No space left on device". */
export class DiskError extends Error {}

/** Either may be unknown. The process may run on another machine, or in another container. */
export interface LockOwner {
  readonly pid?: number;
  readonly url?: string;
}

/** Another server holds the lock. */
export class LockedError extends DiskError implements LockOwner {
  readonly code = 'RESPITE_DIR_IN_USE';
  readonly pid: number | undefined;
  readonly url: string | undefined;

  constructor(path: string, { pid, url }: LockOwner) {
    const owner = pid === undefined ? '' : ` (PID ${pid}${url ? `, ${url}` : ''})`;
    super(`Another server is using ${path}${owner}. Stop it, or give this one a dir of its own.`);
    this.pid = pid;
    this.url = url;
  }
}

export interface DiskLock {
  /** False once the path leads into another directory than the one that was locked. */
  isHeld(): boolean;
  release(): void;
}

/** An open file. What returns a promise runs on another thread. */
export interface DiskFile {
  /** Hands bytes to the kernel and returns how many it took, which may be fewer than all. */
  writeNow(bytes: Uint8Array, start: number, end: number): number;
  /** Writes all of the bytes, which must stay as they are until then. */
  write(bytes: Uint8Array): Promise<void>;
  /** Reads from a position in the file, and resolves to the count: 0 at the end. */
  read(target: Uint8Array, position: number): Promise<number>;
  syncNow(): void;
  sync(): Promise<void>;
  /** Waits for what is under way, and never rejects. */
  close(): Promise<void>;
  /** Only for a file with nothing under way. It never throws. */
  closeNow(): void;
}

/** Every failure is a DiskError. New files are for their owner only. */
export interface Disk {
  /** Tells this process's temporary files from another's. */
  readonly processId: number;
  /**
   * From now on, paths under this one stay with the directory that it leads to now, even if that is renamed or a
   * link is pointed elsewhere. Once that directory cannot be found, using them fails.
   */
  pin(directory: string): void;
  unpin(directory: string): void;
  /** 'create' empties a file that exists, and 'append' needs one. */
  open(path: string, mode: 'read' | 'create' | 'append'): DiskFile;
  /** Undefined if there is no such file. */
  sizeOf(path: string): number | undefined;
  /** A small file, as latin1. */
  readText(path: string): string;
  list(directory: string): string[];
  /** Whether two paths lead to one directory, by whatever links. False if either leads nowhere. */
  isSameDirectory(a: string, b: string): boolean;
  /** Does nothing if it exists. */
  makeDirectory(path: string): void;
  /** Durably. */
  truncate(path: string, size: number): void;
  /**
   * The name changes at once, and the space of a file that it replaces is freed on another thread. That file must
   * not be open, or Windows refuses.
   */
  rename(from: string, to: string): void;
  /** The name is free at once, even if the file is open. A file that is not there is no failure. */
  remove(path: string): void;
  /** Makes the names in a directory durable. */
  syncDirectoryNow(path: string): void;
  syncDirectory(path: string): Promise<void>;
  /** Claims a path until the process ends or it is released. Rejects with a LockedError if it is claimed. */
  lock(path: string, url: string | undefined): Promise<DiskLock>;
  /** Closes the files that are still open, and refuses from now on to open or rename any. */
  close(): Promise<void>;
}

/** A name from the configuration, which is bytes, as part of a path. */
export function pathPart(name: string): string {
  return fromByteString(name);
}
