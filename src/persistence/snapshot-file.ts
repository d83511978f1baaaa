import type { Disk, DiskFile } from './disk.ts';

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
  readonly #queue: Buffer[] = [];
  #writing = Promise.resolve();
  /** Resolves when the queue's turn has come. */
  #takingQueue = Promise.resolve();
  #syncing: Promise<void> | undefined = undefined;
  #error: Error | undefined = undefined;
  #queuedBytes = 0;
  #unsyncedBytes = 0;

  /** Syncing as it goes keeps a backlog from building up that the AOF's own fsync would have to wait for. */
  constructor(disk: Disk, path: string, syncsAsItGoes: boolean) {
    this.path = path;
    this.#disk = disk;
    this.#file = disk.open(path, 'create');
    this.#syncsAsItGoes = syncsAsItGoes;
  }

  /** Keeps the chunk. Returns a promise if it wants no more until then, which rejects if the disk has failed. */
  write(chunk: Buffer): Promise<void> | undefined {
    this.#queuedBytes += chunk.length;
    if (this.#queue.push(chunk) === 1) {
      this.#takingQueue = this.#writing;
      this.#writing = this.#writing.then(() => this.#writeQueue()).catch(this.#noteError);
    }
    const isWilling = this.#queuedBytes <= MAX_QUEUED_BYTES && !this.#error;
    return isWilling ? undefined : this.#takingQueue.then(() => this.#requireSound());
  }

  /** Resolves once all of it is on disk. */
  async finish(): Promise<void> {
    await this.#writing;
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

  /** All in one write, since each takes a turn of the loop. */
  async #writeQueue(): Promise<void> {
    const chunk = Buffer.concat(this.#queue.splice(0));
    this.#queuedBytes = 0;
    if (this.#error) return;
    await this.#file.write(chunk);
    this.#unsyncedBytes += chunk.length;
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
