import { delay, runSoon } from '#runtime/timers';
import { propagateWhole } from '../../commands/dump/whole-value.ts';
import type { Setting } from '../../engine/config/setting.ts';
import { ANY_DATABASE } from '../../engine/effects/effects.ts';
import type { Engine } from '../../engine/engine.ts';
import { stillChunks } from '../../persistence/snapshot-formats.ts';
import type { ClockPosition, MovableClock } from '../../platform/movable-clock.ts';
import { Slice } from '../../protocol/slice.ts';
import { dumpValue } from '../../rdb/payload.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import { RdbLoader } from '../../rdb/rdb-loader.ts';
import type { Libraries } from '../../scripting/libraries.ts';
import { apiError, invalidArgument } from '../api-error.ts';
import type { Server } from '../server.ts';
import type { Checkpoint } from './api.ts';
import { isBetweenCommands } from './time-travel.ts';

interface State {
  /** The keys as an RDB, or no chunks for none. */
  readonly chunks: readonly Uint8Array[];
  readonly functions: readonly string[];
  readonly settings: ReadonlyMap<Setting, unknown>;
  readonly position: ClockPosition;
}

/** Replication and Sentinel change this one for themselves. */
const ROLE_SETTING = 'replicaof';

/** Takes a server back to earlier states. Its AOF and replicas follow, by way of effects. */
export class Checkpoints {
  readonly #server: Server;
  readonly #engine: Engine;
  readonly #clock: MovableClock;
  readonly #libraries: Libraries | undefined;
  readonly #states = new WeakMap<Checkpoint, State>();
  readonly #start: State;

  constructor(server: Server, clock: MovableClock, libraries: Libraries | undefined) {
    this.#server = server;
    this.#engine = server.engine;
    this.#clock = clock;
    this.#libraries = libraries;
    this.#start = this.#stateWith([], []);
  }

  take(): Promise<Checkpoint> {
    return this.#betweenCommands(() => {
      const { keyspace } = this.#engine;
      const format = new RdbFormat({ compresses: false, hasChecksum: false, access: keyspace.gate.access });
      const chunks = Array.from(stillChunks(keyspace, format), ([chunk]) => chunk.toOwnBuffer());
      const checkpoint = { sizeBytes: chunks.reduce((sum, { length }) => sum + length, 0) };
      this.#states.set(checkpoint, this.#stateWith(chunks, this.#libraries?.sources() ?? []));
      return checkpoint;
    });
  }

  async restore(checkpoint: Checkpoint): Promise<void> {
    const state = this.#states.get(checkpoint);
    if (!state) throw invalidArgument("restore takes what this server's checkpoint() has resolved to");
    await this.#goTo(state);
  }

  reset(): Promise<void> {
    return this.#goTo(this.#start);
  }

  #stateWith(chunks: State['chunks'], functions: State['functions']): State {
    const settings = this.#engine.config.settings.filter(({ spec }) => spec.name !== ROLE_SETTING);
    const values = new Map(settings.map((setting) => [setting, setting.value]));
    return { chunks, functions, settings: values, position: this.#clock.position };
  }

  async #goTo(state: State): Promise<void> {
    const { background, identity, pauses } = this.#engine;
    const changed = await this.#betweenCommands(() => {
      if (identity.isReplica()) throw apiError('RESPITE_UNAVAILABLE', "Only a master's data can be replaced");
      const settings = [...state.settings.keys()].filter((setting) => setting.value !== state.settings.get(setting));
      for (const setting of settings) setting.value = state.settings.get(setting);
      return settings;
    });
    const applied = new Set();
    for (const setting of changed) for (const pending of setting.apply(applied)) await pending;
    await this.#betweenCommands(() => {
      pauses.end('command');
      this.#clock.position = state.position;
      // The old keys go first, or they would expire in a clock that has moved on, for all subscribers to hear.
      this.#load({ chunks: [], functions: [] });
      background.timeJumped.emit();
      if (state.chunks.length > 0) this.#load(state);
      background.catchUpWithTime();
      this.#engine.keyspace.gate.store.random.restart();
    });
    // The turn ends with the write to the AOF.
    await new Promise<void>((resolve) => runSoon(resolve));
  }

  #load({ chunks, functions }: Pick<State, 'chunks' | 'functions'>): void {
    const { dispatcher, effects, keyspace } = this.#engine;
    const tables = keyspace.databases.map(() => keyspace.newTable());
    if (chunks.length > 0) {
      const loader = new RdbLoader(keyspace, tables, { verifiesChecksum: false });
      for (const chunk of chunks) {
        loader.push(chunk);
        loader.run();
      }
      loader.end();
    }
    keyspace.flush(keyspace.databases, false, tables);
    this.#libraries?.load(functions, 'flush');
    if (!effects.isHeard) return;
    effects.also(ANY_DATABASE, ['FLUSHALL']);
    effects.also(ANY_DATABASE, ['FUNCTION', 'FLUSH']);
    for (const source of functions) effects.also(ANY_DATABASE, ['FUNCTION', 'LOAD', Slice.of(source)]);
    for (const record of keyspace.auxiliaryRecords) for (const command of record.rewrite()) effects.also(0, command);
    for (const db of keyspace.databases)
      db.walk.forEach((key, value) => {
        propagateWhole(effects, db, key, value, (whole) => dumpValue(whole, keyspace.gate.store));
      });
    dispatcher.settle(false);
  }

  async #betweenCommands<T>(work: () => T): Promise<T> {
    const { dispatcher, lifecycle } = this.#engine;
    // The caller may be a log listener, and calls that it has made before this one come first.
    await undefined;
    for (;;) {
      if (this.#server.loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');
      if (dispatcher.busyError) throw apiError('RESPITE_BUSY', dispatcher.busyError);
      if (isBetweenCommands(this.#engine) && !lifecycle.isLoading) return work();
      await delay(1);
    }
  }
}
