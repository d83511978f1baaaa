import { Slice } from '../../protocol/slice.ts';
import type { Disk } from '../disk.ts';
import { SnapshotFile } from '../snapshot-file.ts';
import type { AofFiles } from './aof-files.ts';

/**
 * A master's snapshot, written beside the AOF as it arrives so that it can become the base the moment it becomes
 * the data. A failure of the disk does not stop the sync, and is only recorded.
 */
export class ReceivedBase {
  readonly files: AofFiles;
  failure: string | undefined = undefined;
  readonly #disk: Disk;
  #file: SnapshotFile | undefined = undefined;

  constructor(disk: Disk, files: AofFiles, syncsAsItGoes: boolean) {
    this.files = files;
    this.#disk = disk;
    try {
      this.#file = new SnapshotFile(disk, files.receivedBasePath, syncsAsItGoes);
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  /** Returns a promise if it wants no more until then. */
  write(bytes: Uint8Array): Promise<void> | undefined {
    return this.#file?.write(Slice.of(bytes))?.catch(this.#fail);
  }

  /** Resolves once the RDB is on disk, without the end mark that may have followed it. */
  async finish(rdbBytes: number): Promise<void> {
    try {
      await this.#file?.finish();
      const path = this.#file?.path;
      if (path && this.#disk.sizeOf(path) !== rdbBytes) this.#disk.truncate(path, rdbBytes);
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  discard(): void {
    this.#file?.discard();
    this.#file = undefined;
  }

  readonly #fail = ({ message }: Error): void => {
    this.failure ??= message;
    this.discard();
  };
}
