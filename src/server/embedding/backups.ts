import { basename, dirname, resolve } from '#runtime/paths';
import type { Disk } from '../../persistence/disk.ts';
import type { Persistence } from '../../persistence/feature.ts';
import { SnapshotFile } from '../../persistence/snapshot-file.ts';
import type { SnapshotConsumer } from '../../persistence/snapshots.ts';
import { toHex } from '../../protocol/bytes.ts';
import { apiError, invalidArgument } from '../api-error.ts';
import type { Server } from '../server.ts';
import { isBetweenCommands } from './time-travel.ts';

/** Writes dumps to files of the application's choosing, as BGSAVE does and while the server goes on serving. */
export class Backups {
  readonly #server: Server;
  readonly #persistence: Persistence | undefined;
  /** Those under way, each with what stops it. */
  readonly #running = new Map<Promise<void>, () => void>();

  constructor(server: Server, persistence: Persistence | undefined) {
    this.#server = server;
    this.#persistence = persistence;
    server.engine.lifecycle.closingSteps.push(async () => {
      for (const stop of this.#running.values()) stop();
      await Promise.allSettled(this.#running.keys());
    });
  }

  async write(givenPath: string): Promise<void> {
    const path = resolveBackupPath(givenPath);
    const persistence = this.#persistence;
    const disk = this.#server.host.createDisk?.();
    if (!persistence || !disk) throw apiError('RESPITE_UNAVAILABLE', 'This server has no data or no files to back up');
    if (isOwnFile(persistence, path)) throw invalidArgument(`${path} is where the server keeps its own data`);
    // The caller may be a log listener, and calls that it has made before this one come first.
    await undefined;
    if (this.#server.loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');
    const { backup, stop } = this.#start(persistence, disk, path);
    this.#running.set(backup, stop);
    try {
      await backup;
    } catch (cause) {
      if (this.#server.loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server closed before the backup was whole');
      throw apiError('RESPITE_SAVE_FAILED', `Can't write ${path}: ${(cause as Error).message}`, { cause });
    } finally {
      this.#running.delete(backup);
    }
  }

  /** The file gets its name only once it is whole and on disk, so a failure leaves an older backup as it was. */
  #start({ snapshots }: Persistence, disk: Disk, path: string): { backup: Promise<void>; stop: () => void } {
    const temporaryPath = resolve(dirname(path), `temp-backup-${toHex(this.#server.host.randomBytes(6))}.rdb`);
    let file: SnapshotFile | undefined;
    let consumer: SnapshotConsumer;
    const written = new Promise<void>((done, fail) => {
      consumer = {
        kind: 'rdb',
        start: () => {
          file = new SnapshotFile(disk, temporaryPath, true);
        },
        write: (chunk) => file?.write(chunk),
        end: (error) => (error ? fail(error) : done()),
      };
      const { engine, loop } = this.#server;
      loop.run(() => {
        snapshots.request(consumer);
        // It starts here if it can, and not after the next command.
        if (isBetweenCommands(engine)) engine.dispatcher.settle();
      });
    });
    const install = async (): Promise<void> => {
      try {
        await written;
        await file?.finish();
        disk.rename(temporaryPath, path);
        await disk.syncDirectory(dirname(path));
      } catch (error) {
        file?.discard();
        throw error;
      } finally {
        await disk.close();
      }
    };
    return { backup: install(), stop: () => consumer.end(new Error('The server is closing')) };
  }
}

export function resolveBackupPath(path: string): string {
  if (typeof path !== 'string' || path === '') throw invalidArgument("backup takes a file's path, as a string");
  return resolve(path);
}

function isOwnFile({ storage }: Persistence, path: string): boolean {
  if (!storage) return false;
  const { aof, disk, dump } = storage;
  const liesIn = (directory: string): boolean => disk.isSameDirectory(dirname(path), directory);
  return liesIn(aof.files.directory) || (basename(path) === basename(dump.path) && liesIn(dirname(dump.path)));
}
