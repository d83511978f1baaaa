import type { SettingSpec } from '../engine/config/setting.ts';
import { restricted } from '../engine/config/setting-types.ts';
import type { Engine, Feature } from '../engine/engine.ts';
import type { Scripting } from '../scripting/feature.ts';
import { NO_DISK, saveCommands } from './commands.ts';
import { debugCommands } from './debug-commands.ts';
import type { Disk } from './disk.ts';
import { aofFields, dumpFields } from './info-fields.ts';
import { Loading } from './loading.ts';
import { appendonly, PERSISTENCE_SETTINGS, save } from './settings.ts';
import { isDumpOrSync } from './snapshot-formats.ts';
import { Snapshots } from './snapshots.ts';
import { startUp } from './start-up.ts';
import { Storage } from './storage.ts';
import { refuseWritesOnFaults } from './write-refusal.ts';

const SETTINGS_WITHOUT_DISK: readonly SettingSpec[] = [
  { ...save, default: [], type: restricted(save.type, (points) => points.length === 0, NO_DISK) },
  { ...appendonly, default: false, type: restricted(appendonly.type, (isOn) => !isOn, NO_DISK) },
];

/** Snapshots, the AOF and loading. Its parts are there for later features once it is installed. */
export class Persistence implements Feature {
  readonly settings: readonly SettingSpec[];
  snapshots!: Snapshots;
  loading!: Loading;
  /** A server without a disk has none, and still makes and loads snapshots for replication. */
  storage: Storage | undefined = undefined;
  readonly #scripting: Scripting;
  readonly #disk: Disk | undefined;

  constructor(scripting: Scripting, disk: Disk | undefined) {
    this.#scripting = scripting;
    this.#disk = disk;
    this.settings = PERSISTENCE_SETTINGS.map(
      (spec) => (!disk && SETTINGS_WITHOUT_DISK.find(({ name }) => name === spec.name)) || spec,
    );
  }

  install(engine: Engine): void {
    const {
      commands,
      config,
      createClient,
      dispatcher,
      effects,
      errorReplied,
      executor,
      lifecycle,
      log,
      stats,
      timer,
    } = engine;
    const { libraries } = this.#scripting;
    const disk = this.#disk;
    const loading = new Loading(engine, libraries);
    const snapshots = new Snapshots(engine, libraries, loading);
    const storage = disk && new Storage(engine, disk, snapshots, loading);
    const loader = disk && {
      commands,
      config,
      createClient,
      dispatcher,
      effects,
      errorReplied,
      executor,
      log,
      stats,
      timer,
      disk,
      loading,
    };
    const startMs = engine.clock.nowMs();
    this.loading = loading;
    this.snapshots = snapshots;
    this.storage = storage;
    commands.add('server', saveCommands(storage, snapshots, startMs));
    engine.debug.add(...debugCommands(storage, loader));
    this.#report(engine, startMs);
    if (!storage || !loader) return;
    refuseWritesOnFaults(engine, storage);
    loading.begin();
    lifecycle.startUpSteps.push(() => startUp(storage, loader));
  }

  #report({ info, keyspace, memory, stats }: Engine, startMs: number): void {
    const { loading, snapshots, storage } = this;
    info.add('Persistence', () => ({
      ...loading.fields(),
      ...snapshots.fields(),
      ...dumpFields(storage, keyspace.gate.dirty, startMs),
      // Redis counts the snapshot for a full sync as a background save.
      ...(isDumpOrSync(snapshots.runningKind) && { rdb_bgsave_in_progress: 1 }),
      ...aofFields(storage),
    }));
    const aofBufferBytes = (): number => storage?.aof.appender?.buffer.capacity ?? 0;
    memory.uncountedBuffers.push(aofBufferBytes);
    info.add('Memory', () => ({ mem_aof_buffer: aofBufferBytes() }));
    info.add('Stats', () => ({ total_forks: snapshots.startCount, latest_fork_usec: snapshots.lastStartUs }));
    stats.wasReset.listen(() => {
      snapshots.startCount = 0;
      if (storage) storage.saver.record.startCount = storage.rewriter.record.startCount = 0;
    });
  }
}
