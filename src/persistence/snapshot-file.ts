import { ByteBuffer } from '../protocol/byte-buffer.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Disk, DiskFile } from './disk.ts';

/** Each write wakes a thread, which on a small machine competes with the one that serves clients. */
const MIN_WRITE_BYTES = 256 * 1024;
/** More than this waiting for the disk pauses the snapshot. */
const MAX_QUEUED_BYTES = 2 * 1024 * 1024;
const BYTES_PER_SYNC = 8 * 1024 * 1024;

/** A temporary file that is written on other threads, in order. */
export class SnapshotFile {
  readonly path: string;
  isDiscarded = false;
  readonly #disk: Disk;
  readonly #file: DiskFile;
  readonly #syncsAsItGoes: boolean;
  /** The two take turns, since a new buffer for each write would soon bring on a full garbage collection. */
  #queue = new ByteBuffer();
  #beingWritten = new ByteBuffer();
  #writing: Promise<void> | undefined = undefined;
  #syncing: Promise<void> | undefined = undefined;
  #error: Error | undefined = undefined;
  #unsyncedBytes = 0;

  /** Syncing as it goes keeps a backlog from building up that the AOF's own fsync would have to wait for. */
  constructor(disk: Disk, path: string, syncsAsItGoes: boolean) {
    this.path = path;
    this.#disk = disk;
    this.#file = disk.open(path, 'create');
    this.#syncsAsItGoes = syncsAsItGoes;
  }

  /** Returns a promise if it wants no more until then, which rejects if the disk has failed. */
  write(chunk: Slice): Promise<void> | undefined {
    this.#queue.append(chunk);
    if (this.#queue.length >= MIN_WRITE_BYTES) this.#startWriting();
    if (this.#queue.length <= MAX_QUEUED_BYTES && !this.#error) return undefined;
    return Promise.resolve(this.#writing).then(() => this.#requireSound());
  }

  /** Resolves once all of it is on disk. */
  async finish(): Promise<void> {
    await this.#writing;
    this.#startWriting();
    await this.#writing;
    for (const buffer of [this.#queue, this.#beingWritten]) buffer.release();
    await this.#syncing;
    this.#requireSound();
    await this.#file.sync();
    await this.#file.close();
    this.#requireSound();
  }

  /** After this it never touches its path again, so another may take that at once. */
  discard(): void {
    if (this.isDiscarded) return;
    this.isDiscarded = true;
    this.#error ??= new Error('It was cancelled');
    try {
      this.#disk.remove(this.path);
    } catch {
      // The next file of this name replaces it.
    }
    void this.#file.close();
  }

  #startWriting(): void {
    this.#writing ??= this.#writeQueue()
      .catch(this.#noteError)
      .then(() => {
        this.#writing = undefined;
      });
  }

  async #writeQueue(): Promise<void> {
    [this.#beingWritten, this.#queue] = [this.#queue, this.#beingWritten];
    this.#queue.length = 0;
    if (this.#error) return;
    await this.#file.write(this.#beingWritten.contents().toBuffer());
    this.#unsyncedBytes += this.#beingWritten.length;
    if (!this.#syncsAsItGoes || this.#syncing || this.#unsyncedBytes < BYTES_PER_SYNC) return;
    this.#unsyncedBytes = 0;
    this.#syncing = this.#file
      .sync()
      .catch(this.#noteError)
      .then(() => {
        this.#syncing = undefined;
      });
  }

  readonly #noteError = (error: Error): void => {
    this.#error ??= error;
  };

  #requireSound(): void {
    if (this.#error) throw this.#error;
  }
}
