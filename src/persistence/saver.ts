import type { Engine } from '../engine/engine.ts';
import { Signal } from '../keyspace/signal.ts';
import type { DumpFile } from './dump-file.ts';
import { JobRecord } from './job-record.ts';
import { save } from './settings.ts';
import type { SnapshotFile } from './snapshot-file.ts';
import type { SnapshotConsumer, Snapshots } from './snapshots.ts';

export interface SaverParts extends Pick<Engine, 'clock' | 'config' | 'keyspace' | 'log' | 'timer'> {
  readonly snapshots: Snapshots;
  readonly dump: DumpFile;
}

/** After a failure, a save point waits this long. */
const RETRY_MS = 5000;

/** Writes dump.rdb: on request, and when a save point is reached. */
export class Saver {
  readonly record: JobRecord;
  /** A save has succeeded or failed. */
  readonly ended = new Signal();
  lastSaveMs: number;
  readonly #parts: SaverParts;
  #dirtyAtSave = 0;
  #job: SnapshotConsumer | undefined = undefined;
  #file: SnapshotFile | undefined = undefined;

  constructor(parts: SaverParts) {
    this.#parts = parts;
    this.record = new JobRecord(parts.timer);
    this.lastSaveMs = parts.clock.nowMs();
  }

  get changesSinceSave(): number {
    return this.#parts.keyspace.gate.dirty - this.#dirtyAtSave;
  }

  get hasSavePoints(): boolean {
    return this.#parts.config.of(save).value.length > 0;
  }

  /** The server's tick goes on during the last save before an exit, and must not start another. */
  #isSaving(): boolean {
    return this.#job !== undefined || this.#file !== undefined;
  }

  /** The data was just loaded, and is on disk as it is. */
  forgetChanges(): void {
    this.#dirtyAtSave = this.#parts.keyspace.gate.dirty;
  }

  checkSavePoints(): void {
    const { clock, config, log, snapshots } = this.#parts;
    if (this.#isSaving() || snapshots.isBusy || (this.record.status === 'err' && this.record.msSinceEnd < RETRY_MS))
      return;
    const ageMs = clock.nowMs() - this.lastSaveMs;
    const point = config
      .of(save)
      .value.find(({ seconds, changes }) => this.changesSinceSave >= changes && ageMs > seconds * 1000);
    if (!point) return;
    log('notice', `${point.changes} changes in ${point.seconds} seconds. Saving...`);
    this.saveInBackground();
  }

  /** Starts as soon as no other snapshot runs. */
  saveInBackground(): void {
    if (this.#isSaving()) return;
    const { dump, keyspace, log, snapshots } = this.#parts;
    let file: SnapshotFile;
    let dirty = 0;
    const job: SnapshotConsumer = {
      kind: 'rdb',
      start: () => {
        this.record.start();
        log('notice', 'Background saving started');
        dirty = keyspace.gate.dirty;
        this.#file = file = dump.createTemporary();
      },
      write: (chunk) => file.write(chunk),
      end: (error) => {
        this.record.lastCopiedBytes = snapshots.peakCopiedBytes;
        (error ? Promise.reject(error) : dump.install(file)).then(
          () => this.#job === job && this.#endInBackground(dirty),
          (cause) => this.#job === job && this.#endInBackground(dirty, cause),
        );
      },
    };
    this.#job = job;
    snapshots.request(job);
  }

  /** The data must not change until this ends. It takes the place of a background save, and logs its own failure. */
  async saveNow(): Promise<void> {
    const { dump, keyspace, log, snapshots } = this.#parts;
    this.cancel();
    this.record.startCount++;
    try {
      const file = dump.createTemporary();
      this.#file = file;
      await snapshots.writeNow('rdb', (chunk) => file.write(chunk));
      await dump.install(file);
    } catch (error) {
      log('warning', `Failed saving the DB to ${dump.path}: ${(error as Error).message}`);
      this.cancel();
      throw error;
    }
    this.record.end('done');
    this.#noteSaved(keyspace.gate.dirty);
    this.ended.emit();
  }

  cancel(): void {
    if (this.record.isRunning) {
      this.#parts.log('warning', 'Background saving cancelled');
      this.record.end('cancelled');
    }
    if (this.#job) this.#parts.snapshots.cancel(this.#job);
    this.#file?.discard();
    this.#job = this.#file = undefined;
  }

  #endInBackground(dirty: number, error?: Error): void {
    const { dump, log } = this.#parts;
    this.record.end(error ? 'failed' : 'done');
    if (error) {
      log('warning', `Background saving error: can't write ${dump.path}: ${error.message}`);
      this.cancel();
    } else {
      this.#noteSaved(dirty);
      log('notice', 'Background saving terminated with success');
    }
    this.ended.emit();
  }

  #noteSaved(dirty: number): void {
    this.#job = this.#file = undefined;
    this.#dirtyAtSave = Math.max(this.#dirtyAtSave, dirty);
    this.lastSaveMs = this.#parts.clock.nowMs();
    this.#parts.log('notice', 'DB saved on disk');
  }
}
