import { dir } from '../engine/config/core-settings.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import type { Hold } from '../engine/dispatch/command.ts';
import type { Engine } from '../engine/engine.ts';
import type { ShutdownOptions } from '../engine/lifecycle.ts';
import { Signal } from '../keyspace/signal.ts';
import { Aof } from './aof/aof.ts';
import { ReceivedBase } from './aof/received-base.ts';
import { Rewriter } from './aof/rewriter.ts';
import { type Disk, DiskError } from './disk.ts';
import { DumpFile } from './dump-file.ts';
import type { Loading } from './loading.ts';
import { Locks } from './locks.ts';
import { Saver } from './saver.ts';
import * as settings from './settings.ts';
import type { Snapshots } from './snapshots.ts';

const DIRECTORY_CHECK_MS = 1000;

/** The dump and the AOF of a server that has a disk, joined to its settings and its shutdown. */
export class Storage {
  readonly disk: Disk;
  readonly dump: DumpFile;
  readonly saver: Saver;
  readonly aof: Aof;
  readonly rewriter: Rewriter;
  /** Writes have begun to be refused with this error, or have ceased to be. */
  readonly faultChanged = new Signal<string | undefined>();
  readonly #engine: Pick<Engine, 'config' | 'effects' | 'executor' | 'log'>;
  readonly #loading: Loading;
  /** Nobody asked for such an AOF's first rewrite, so a shutdown waits for it instead of failing. */
  #isAofFromSync = false;
  #pinnedDirectory: string;
  #receivedBase: ReceivedBase | undefined = undefined;

  constructor(engine: Engine, disk: Disk, snapshots: Snapshots, loading: Loading) {
    const { background, clock, config, connections, effects, executor, keyspace, latency, lifecycle, log, timer } =
      engine;
    const locks = new Locks(disk, config);
    const dump = new DumpFile({ config, disk, locks, log });
    const aof = new Aof({ config, connections, disk, effects, keyspace, latency, log, timer });
    this.#engine = { config, effects, executor, log };
    this.#loading = loading;
    this.disk = disk;
    this.dump = dump;
    this.aof = aof;
    this.saver = new Saver({ clock, config, dump, keyspace, log, snapshots, timer });
    this.rewriter = new Rewriter({ aof, clock, config, disk, dump, locks, log, snapshots, timer });
    dump.liveAof = () => (aof.state === 'on' ? aof.files : undefined);
    aof.policy.isResting = () => config.of(settings.noAppendfsyncOnRewrite).value && snapshots.isBusy;
    this.#followSettings();
    this.#pinnedDirectory = config.of(dir).value;

    background.tick.listen(() => {
      if (loading.isActive) return;
      this.rewriter.tick();
      this.saver.checkSavePoints();
    });
    background.every(DIRECTORY_CHECK_MS, () => aof.checkDirectory());
    lifecycle.afterFlushAll = () => this.#afterFlushAll();
    lifecycle.shutdownSteps.push(this.#finishAof, this.#saveFinalDump);
    lifecycle.closingSteps.push(async () => {
      this.saver.cancel();
      this.rewriter.cancel();
      this.#receivedBase?.discard();
      await disk.close();
      await locks.close();
    });
  }

  /** Keeps the files in the directory that `dir` leads to now. */
  pinDirectory(): void {
    this.disk.unpin(this.#pinnedDirectory);
    this.#pinnedDirectory = this.#engine.config.of(dir).value;
    try {
      this.disk.pin(this.#pinnedDirectory);
    } catch (error) {
      throw new ConfigError(`Can't use ${this.#pinnedDirectory}: ${(error as Error).message}`);
    }
  }

  /** Where a master's snapshot is to be written as it arrives, if there is an AOF for it to be the base of. */
  receiveBase(): ReceivedBase | undefined {
    const syncsAsItGoes = this.#engine.config.of(settings.aofRewriteIncrementalFsync).value;
    this.#receivedBase =
      this.aof.state === 'off' ? undefined : new ReceivedBase(this.disk, this.aof.files, syncsAsItGoes);
    return this.#receivedBase;
  }

  /** A full sync has replaced the data, so the files are out of date. */
  startOver(base: ReceivedBase | undefined): void {
    const { aof, rewriter } = this;
    const wasOn = aof.state === 'on';
    this.saver.cancel();
    try {
      // It may have been turned on or off since the sync began.
      if (aof.state === 'off') return;
      if (base?.files !== aof.files) throw new DiskError('It has yet to be rewritten after a full sync');
      rewriter.startAofFrom(base);
    } catch (error) {
      if (!(error instanceof DiskError)) throw error;
      this.#isAofFromSync = true;
      rewriter.startAof();
      if (wasOn) aof.reportGap(error.message);
    } finally {
      base?.discard();
    }
  }

  #followSettings(): void {
    const { config, log } = this.#engine;
    const { aof, rewriter } = this;
    config.of(settings.aofTimestampEnabled).bind(aof.policy, 'hasTimestamps');
    config.of(settings.appendfsync).follow((policy) => {
      aof.policy.fsync = policy;
      if (policy === 'always') aof.appender?.flushAndSync();
      aof.appender?.setAlarm();
      aof.update();
    });
    config.of(settings.aofDisableAutoGc).onChange(() => rewriter.removeHistory());
    config.of(settings.appendonly).onChange((isWanted) => (isWanted ? this.#turnAofOn() : rewriter.stopAof()));
    config.of(dir).onChange(() => {
      this.pinDirectory();
      if (aof.state !== 'off') log('warning', `The AOF stays in ${aof.files.directory} until it is turned off.`);
    });
  }

  async #turnAofOn(): Promise<void> {
    if (this.aof.state !== 'off') return;
    await this.rewriter.claimFiles().catch(({ message }) => {
      throw new ConfigError(`Unable to turn on AOF: ${message}`);
    });
    if (this.#engine.executor.depth > 1)
      this.#engine.log('notice', 'AOF was enabled during a transaction. An AOF background was scheduled to start.');
    this.#isAofFromSync = false;
    this.rewriter.startAof();
  }

  #afterFlushAll(): Hold | undefined {
    const { saver } = this;
    if (this.#loading.isActive) return undefined;
    saver.cancel();
    if (!saver.hasSavePoints) return undefined;
    // The flush has happened, so a failure is only logged.
    return (function* (): Hold {
      yield saver.saveNow().catch(() => {});
    })();
  }

  readonly #finishAof = async ({ force, isPatient, save }: ShutdownOptions): Promise<void> => {
    const { aof, rewriter, saver } = this;
    const { config, effects } = this.#engine;
    saver.cancel();
    // Redis's default would keep the keys of DEBUG POPULATE in its dump, and ours must not lose them.
    const isByDefault = aof.state === 'on' && !config.of(settings.appendonly).isSet;
    const lacksKeys = isByDefault && effects.wereBypassed && save !== false && !force;
    const awaitsBase = aof.state === 'awaitingBase' && (isPatient || (this.#isAofFromSync && !force));
    if (awaitsBase || lacksKeys) {
      if (lacksKeys) rewriter.cancel();
      rewriter.request();
      await new Promise<void>((resolve) => rewriter.ended.listen(resolve));
    }
    if (aof.state === 'awaitingBase') throw new Error("Writing initial AOF, can't exit.");
    rewriter.cancel();
    if (!aof.appender) return;
    this.#engine.log('notice', 'Calling fsync() on the AOF file.');
    // What could not be written was never acknowledged, so only a failed fsync loses anything.
    aof.appender.flushAndSync();
    if (aof.appender.syncError !== undefined) throw new Error("Error trying to fsync the AOF, can't exit.");
  };

  readonly #saveFinalDump = async ({ save }: ShutdownOptions): Promise<void> => {
    await this.dump.settled;
    if (!(save ?? this.saver.hasSavePoints)) return;
    this.#engine.log('notice', 'Saving the final RDB snapshot before exiting.');
    await this.saver.saveNow().catch(() => {
      throw new Error("Error trying to save the DB, can't exit.");
    });
  };
}
