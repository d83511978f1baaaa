// What persistence needs from a file system. `platform/` implements it with Node, and tests simulate it.
import { fromByteString } from '../protocol/bytes.ts';

/** The message names only the cause, as in "No space left on device". */
export class DiskError extends Error {}

/** Another server holds the lock. */
export class LockedError extends DiskError {}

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
}

/** Every failure is a DiskError. New files are for their owner only. */
export interface Disk {
  /** Tells this process's temporary files from another's. */
  readonly processId: number;
  /** 'create' empties a file that exists, and 'append' needs one. */
  open(path: string, mode: 'read' | 'create' | 'append'): DiskFile;
  /** Undefined if there is no such file. */
  sizeOf(path: string): number | undefined;
  /** A small file, as latin1. */
  readText(path: string): string;
  list(directory: string): string[];
  /** Does nothing if it exists. */
  makeDirectory(path: string): void;
  /** Durably. */
  truncate(path: string, size: number): void;
  /** The name changes at once, and the space of a file that it replaces is freed on another thread. */
  rename(from: string, to: string): void;
  /** On the same terms. A file that is not there is no failure. */
  remove(path: string): void;
  /** Makes the names in a directory durable. */
  syncDirectoryNow(path: string): void;
  syncDirectory(path: string): Promise<void>;
  /** Claims a path until the process ends or the result is called. Rejects with a LockedError if it is claimed. */
  lock(path: string): Promise<() => Promise<void>>;
  /** Closes the files that are still open, and refuses from now on to open or rename any. */
  close(): Promise<void>;
}

/** A name from the configuration, which is bytes, as part of a path. */
export function pathPart(name: string): string {
  return fromByteString(name);
}
