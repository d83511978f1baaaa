import type { Engine } from '../../engine/engine.ts';
import { Signal } from '../../keyspace/signal.ts';
import { Slice } from '../../protocol/slice.ts';
import { type Disk, DiskError } from '../disk.ts';
import type { DumpFile } from '../dump-file.ts';
import { JobRecord } from '../job-record.ts';
import type { Locks } from '../locks.ts';
import { nextTurn } from '../pacing.ts';
import * as settings from '../settings.ts';
import { SnapshotFile } from '../snapshot-file.ts';
import type { SnapshotKind } from '../snapshot-formats.ts';
import type { SnapshotConsumer, Snapshots } from '../snapshots.ts';
import type { Aof } from './aof.ts';
import type { BaseFormat } from './aof-files.ts';
import type { ReceivedBase } from './received-base.ts';

export interface RewriterParts extends Pick<Engine, 'clock' | 'config' | 'log' | 'timer'> {
  readonly aof: Aof;
  readonly disk: Disk;
  readonly dump: DumpFile;
  readonly locks: Locks;
  readonly snapshots: Snapshots;
}

const SNAPSHOT_KINDS: Record<BaseFormat, SnapshotKind> = { rdb: 'aof-base', aof: 'commands' };
/** Each failed rewrite leaves one more file, so after this many the automatic ones slow down. */
const FREE_FAILURES = 3;
const MAX_BACK_OFF_MINUTES = 60;
/** How often an AOF without a base tries to get one. */
const BASE_RETRY_MS = 1000;

/** Replaces the AOF's files with a snapshot and what follows it, and so also starts and stops the AOF. */
export class Rewriter {
  readonly record: JobRecord;
  /** A rewrite has succeeded or failed. */
  readonly ended = new Signal();
  readonly #parts: RewriterParts;
  #job: SnapshotConsumer | undefined = undefined;
  #file: SnapshotFile | undefined = undefined;
  #isPreparing = false;
  #limitLoggedFor = 0;

  constructor(parts: RewriterParts) {
    this.#parts = parts;
    this.record = new JobRecord(parts.timer);
  }

  get isScheduled(): boolean {
    return !this.record.isRunning && (this.#job !== undefined || this.#parts.aof.state === 'awaitingBase');
  }

  /** Must come before the files of an AOF that is off are used. */
  async claimFiles(): Promise<void> {
    const { aof, locks } = this.#parts;
    if (aof.state !== 'off' || this.#job) return;
    const files = aof.filesInDir();
    files.occupy();
    await locks.hold(files.manifestPath);
    aof.files = files;
  }

  /** Starts the AOF from the present data, whatever its files hold. */
  startAof(): void {
    this.cancel();
    this.#parts.aof.leave('awaitingBase');
    this.request();
  }

  /** Starts the AOF from a master's snapshot that has just become the data. Throws if the disk fails. */
  startAofFrom({ files, failure }: ReceivedBase): void {
    const { aof, disk, log } = this.#parts;
    if (failure !== undefined) throw new DiskError(failure);
    this.cancel();
    aof.leave('awaitingBase');
    files.readManifest();
    aof.appendTo(disk.open(files.temporaryIncrementPath, 'create'));
    const { name } = files.installBase('rdb', 'temporary', files.receivedBasePath);
    log('notice', `The snapshot from the master is the AOF's new base file ${name}`);
    this.#noteInstalled(true);
    if (this.#format() !== 'rdb') this.request();
  }

  stopAof(): void {
    if (this.#parts.aof.state === 'off') return;
    this.cancel();
    this.#parts.aof.leave('off');
  }

  /** Gives a server that is starting its first base. */
  async writeFirstBase(): Promise<void> {
    const { aof, dump, log, snapshots } = this.#parts;
    const format = this.#format();
    const file = this.#createBase(format);
    await snapshots.writeNow(SNAPSHOT_KINDS[format], (chunk) => file.write(chunk));
    await file.finish();
    await dump.noteCoveredBy(aof.files);
    log('notice', `Creating AOF base file ${aof.files.installBase(format, 'none').name} on server start`);
    this.#file = undefined;
  }

  /** Starts as soon as no other snapshot runs. */
  request(): void {
    if (this.#job) return;
    const format = this.#format();
    const job: SnapshotConsumer = {
      kind: SNAPSHOT_KINDS[format],
      start: () => this.#start(format),
      write: (chunk) => this.#file?.write(chunk),
      end: (error) => void this.#finish(job, format, error),
    };
    this.#job = job;
    this.#parts.snapshots.request(job);
  }

  cancel(): void {
    if (this.record.isRunning) {
      // Redis's words, which tools look for.
      this.#parts.log('notice', 'Killing running AOF rewrite child');
      this.record.end('cancelled');
    }
    this.#cleanUp();
  }

  /** Starts the rewrites that nobody asks for. */
  tick(): void {
    const { aof, snapshots } = this.#parts;
    if (aof.state === 'on' && aof.appender?.syncError !== undefined) this.startAof();
    if (this.#job || this.#isPreparing || snapshots.isBusy) return;
    if (aof.state === 'awaitingBase' && this.record.msSinceEnd >= BASE_RETRY_MS) this.request();
    else if (aof.state === 'on' && aof.fault === undefined) this.#checkGrowth();
  }

  removeHistory(): void {
    if (!this.#parts.config.of(settings.aofDisableAutoGc).value) this.#parts.aof.files.removeHistory();
  }

  #format(): BaseFormat {
    return this.#parts.config.of(settings.aofUseRdbPreamble).value ? 'rdb' : 'aof';
  }

  #checkGrowth(): void {
    const { aof, config, log, timer } = this.#parts;
    const percentage = config.of(settings.autoAofRewritePercentage).value;
    if (percentage === 0 || aof.sizeBytes <= config.of(settings.autoAofRewriteMinSize).value) return;
    const growth = Math.floor((aof.sizeBytes * 100) / (aof.baseBytes || 1)) - 100;
    if (growth < percentage || this.#isBackingOff()) return;
    log('notice', `Starting automatic rewriting of AOF on ${growth}% growth`);
    // The change of files waits for an fsync, which is short if another thread has just done one.
    this.#isPreparing = true;
    void aof.appender?.sync().then(() =>
      timer.soon(() => {
        this.#isPreparing = false;
        if (aof.state === 'on') this.request();
      }),
    );
  }

  #isBackingOff(): boolean {
    const { failureCount, msSinceEnd, startCount } = this.record;
    const minutes = Math.min(2 ** (failureCount - FREE_FAILURES), MAX_BACK_OFF_MINUTES);
    if (failureCount < FREE_FAILURES || msSinceEnd >= minutes * 60_000) return false;
    const message = `Background AOF rewrite has repeatedly failed and triggered the limit, will retry in ${minutes} minutes`;
    if (this.#limitLoggedFor !== startCount) this.#parts.log('warning', message);
    this.#limitLoggedFor = startCount;
    return true;
  }

  #createBase(format: BaseFormat): SnapshotFile {
    const { aof, clock, config, disk } = this.#parts;
    const syncsAsItGoes = config.of(settings.aofRewriteIncrementalFsync).value;
    this.#file = new SnapshotFile(disk, aof.files.temporaryBasePath, syncsAsItGoes);
    if (format === 'aof' && aof.policy.hasTimestamps)
      void this.#file.write(Slice.of(`#TS:${Math.floor(clock.nowMs() / 1000)}\r\n`));
    return this.#file;
  }

  /** At the snapshot's moment, so that the new incremental file has exactly what follows it. */
  #start(format: BaseFormat): void {
    const { aof, disk, log } = this.#parts;
    const { files } = aof;
    this.record.start();
    if (aof.state !== 'on') files.readManifest();
    this.#createBase(format);
    if (aof.state === 'awaitingBase') aof.appendTo(disk.open(files.temporaryIncrementPath, 'create'));
    if (aof.state === 'on') {
      // Otherwise a power cut could keep the new file's start and lose the old one's end.
      this.#requireSynced();
      aof.appendTo(files.addIncrement('background rewrite'));
    }
    log('notice', 'Background append only file rewriting started');
  }

  #requireSynced(): void {
    const { aof } = this.#parts;
    if (aof.appender?.flushAndSync() === false) throw new DiskError(aof.fault);
  }

  async #finish(job: SnapshotConsumer, format: BaseFormat, snapshotError: Error | undefined): Promise<void> {
    const { aof, log, snapshots, timer } = this.#parts;
    this.record.lastCopiedBytes = snapshots.peakCopiedBytes;
    try {
      if (snapshotError) throw snapshotError;
      await this.#file?.finish();
      if (aof.state === 'awaitingBase') await aof.appender?.sync();
      await nextTurn(timer);
      if (this.#job !== job) return;
      this.#install(format);
      log('notice', 'Background AOF rewrite finished successfully');
    } catch (error) {
      if (this.#job !== job) return;
      log('warning', `Background AOF rewrite terminated with error: ${(error as Error).message}`);
      this.record.end('failed');
      this.#cleanUp();
      if (aof.state === 'awaitingBase') aof.reportGap((error as Error).message);
    }
    this.ended.emit();
  }

  #install(format: BaseFormat): void {
    const { aof, log } = this.#parts;
    const isFirst = aof.state === 'awaitingBase';
    if (isFirst) this.#requireSynced();
    else if (aof.appender?.syncError !== undefined) throw new DiskError(aof.fault);
    aof.files.installBase(format, isFirst ? 'temporary' : aof.state === 'on' ? 'last' : 'none');
    log('notice', 'Background AOF rewrite terminated with success');
    this.#job = this.#file = undefined;
    this.record.end('done');
    this.#noteInstalled(isFirst);
  }

  #noteInstalled(isFirst: boolean): void {
    const { aof, dump, log } = this.#parts;
    aof.markComplete();
    this.removeHistory();
    if (isFirst)
      dump.noteCoveredBy(aof.files).catch(({ message }) => log('warning', `Can't write beside the AOF: ${message}`));
  }

  #cleanUp(): void {
    const { aof, disk, log, snapshots } = this.#parts;
    if (this.#job) snapshots.cancel(this.#job);
    this.#file?.discard();
    this.#job = this.#file = undefined;
    if (aof.state !== 'awaitingBase' || !aof.appender) return;
    aof.leave('awaitingBase');
    log('notice', `Removing the temp incr aof file ${aof.files.temporaryIncrementPath} in the background`);
    try {
      disk.remove(aof.files.temporaryIncrementPath);
    } catch {
      // The next attempt replaces it.
    }
  }
}
