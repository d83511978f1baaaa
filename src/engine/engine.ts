import type { Slotting } from '../keyspace/key-table.ts';
import { Keyspace } from '../keyspace/keyspace.ts';
import { Signal } from '../keyspace/signal.ts';
import { Reply } from '../protocol/reply.ts';
import type { PageSource } from '../structures/arena/pages.ts';
import { createValueStore } from '../values/value-store.ts';
import type { ValueType } from '../values/value-type.ts';
import { TypeTable } from '../values/value-types.ts';
import { Background } from './background.ts';
import { Blocking } from './blocking/blocking.ts';
import { Client, type ClientKind } from './clients/client.ts';
import { ClientList } from './clients/client-list.ts';
import { ClientLimits, Connections } from './clients/connections.ts';
import { LookAhead } from './clients/look-ahead.ts';
import type { Config } from './config/config.ts';
import * as settings from './config/core-settings.ts';
import type { DirectiveSpec } from './config/directive.ts';
import type { SettingSpec } from './config/setting.ts';
import { type Deferred, DeferredFeatures } from './deferred-features.ts';
import { CommandTable } from './dispatch/command-table.ts';
import { DebugTable } from './dispatch/debug-table.ts';
import { Dispatcher } from './dispatch/dispatcher.ts';
import { Executor } from './dispatch/executor.ts';
import { Guards } from './dispatch/guards.ts';
import { Pauses } from './dispatch/pauses.ts';
import { RunTime } from './dispatch/run-time.ts';
import { Effects } from './effects/effects.ts';
import type { Clock, HeapGauge, Log, PeerPort, Timer } from './host.ts';
import type { Identity } from './identity.ts';
import { Lifecycle } from './lifecycle.ts';
import { HeapBudget, unmeasuredHeap } from './memory/heap-budget.ts';
import { KeyMemory } from './memory/key-memory.ts';
import { MemoryUsage } from './memory/memory-usage.ts';
import { PubSub } from './pubsub/pubsub.ts';
import { Info } from './reporting/info.ts';
import { LatencyMonitor } from './reporting/latency-monitor.ts';
import { Stats } from './reporting/stats.ts';
import { TurnMeter } from './reporting/turn-meter.ts';
import { Watches } from './transactions/watches.ts';

export interface EngineOptions {
  readonly config: Config;
  readonly clock: Clock;
  readonly timer: Timer;
  readonly log: Log;
  /** Five random 32-bit words: two key the hash function, and three start the sampler. */
  readonly seed: ArrayLike<number>;
  readonly pages?: PageSource;
  readonly heapGauge?: HeapGauge;
  readonly slotting?: Slotting;
  /** The value types that features bring. */
  readonly types?: readonly ValueType[];
  readonly deferred?: readonly Deferred<FeaturePart>[];
}

/**
 * A part of the server that brings its own commands, settings and INFO fields. `install` takes from the
 * engine the parts that the feature uses, and hands on only those.
 */
export interface Feature {
  readonly types?: readonly ValueType[];
  readonly settings?: readonly SettingSpec[];
  readonly directives?: readonly DirectiveSpec[];
  /** Directives that come before the user's, where a setting's usual default does not suit the feature. */
  readonly presets?: readonly (readonly string[])[];
  /** Asked before the engine is made: how the keys are to be divided, if they are. */
  slotting?(config: Config): Slotting | undefined;
  install?(engine: Engine): void;
  /** What is installed only once one of its commands is named, a file holds an unknown type, or all are listed. */
  readonly deferred?: Deferred<FeaturePart>;
}

export type FeaturePart = Pick<Feature, 'types' | 'install'>;

const TRIM_PERIOD_MS = 1000;

/** The parts of one server, joined up. It knows no command and does no I/O. */
export class Engine {
  readonly config: Config;
  readonly clock: Clock;
  readonly timer: Timer;
  readonly log: Log;
  readonly deferred: DeferredFeatures<FeaturePart>;
  readonly commands: CommandTable;
  readonly debug = new DebugTable();
  readonly info = new Info();
  readonly guards = new Guards();
  readonly stats = new Stats();
  readonly effects = new Effects();
  readonly clientList = new ClientList();
  readonly identity: Identity;
  /** The ports that features listen on for other servers. */
  readonly peerPorts: PeerPort[] = [];
  /** The features that Redis has as modules, for MODULE LIST and HELLO. */
  readonly modules: { readonly name: string; readonly version: number }[] = [];
  /** Every feature is installed, so every command can be looked up. */
  readonly assembled = new Signal();
  /** A client is being sent an error, even if it is muted. */
  readonly errorReplied = new Signal<Client, string>();
  readonly keyspace: Keyspace;
  readonly blocking: Blocking;
  readonly watches: Watches;
  readonly pubsub: PubSub;
  readonly executor: Executor;
  readonly dispatcher: Dispatcher;
  readonly connections: Connections;
  readonly background: Background;
  readonly turns: TurnMeter;
  readonly pauses: Pauses;
  readonly lifecycle: Lifecycle;
  readonly latency: LatencyMonitor;
  readonly memory: MemoryUsage;
  readonly keyMemory: KeyMemory;
  readonly heap: HeapBudget;
  readonly #time: RunTime;
  readonly #limits = new ClientLimits();
  #lastClientId = 0;

  constructor({
    config,
    clock,
    timer,
    log,
    seed,
    pages,
    heapGauge = unmeasuredHeap(),
    slotting,
    types,
    deferred = [],
  }: EngineOptions) {
    this.config = config;
    this.clock = clock;
    this.timer = timer;
    this.log = log;
    this.identity = { mode: slotting ? 'cluster' : 'standalone', isReplica: () => false, holdsAllOf: () => true };
    const time = new RunTime(clock);
    this.#time = time;
    this.deferred = new DeferredFeatures(
      deferred,
      (part) => {
        store.types.add(part.types);
        part.install?.(this);
      },
      log,
    );
    this.commands = new CommandTable(this.deferred.install);
    const store = createValueStore(seed, new TypeTable(types, this.deferred.install), pages);
    this.keyspace = new Keyspace(store, time, config.of(settings.databases).value, slotting);
    const { gate } = this.keyspace;
    const { commands, guards, stats, effects } = this;
    const heap = new HeapBudget(heapGauge, () => this.executor.depth > 0 && !this.executor.caller?.mustBeObeyed);
    this.heap = heap;
    const blocking = new Blocking(this.keyspace, clock, timer, heap);
    const executor = new Executor({ gate, effects, blocking, stats, timer, log });
    const dispatcher = new Dispatcher({ commands, guards, executor, gate, effects, blocking, heap, time, timer, log });
    const { createClient } = this;
    this.blocking = blocking;
    this.executor = executor;
    time.runs = executor;
    this.dispatcher = dispatcher;
    this.watches = new Watches(this.keyspace, heap);
    this.pubsub = new PubSub(store.hasher, heap);
    const lookAhead = new LookAhead(store, commands);
    const turns = new TurnMeter(timer, stats);
    this.turns = turns;
    this.connections = new Connections({
      turns,
      lookAhead,
      heap,
      dispatcher,
      executor,
      stats,
      limits: this.#limits,
      timer,
      log,
      createClient,
    });
    this.background = new Background(timer, turns, stats, () => dispatcher.isHeld, this.#afterBackgroundWork);
    this.pauses = new Pauses(gate, guards, blocking, timer);
    this.lifecycle = new Lifecycle(this.pauses, timer, log);
    this.latency = new LatencyMonitor(clock);
    this.memory = new MemoryUsage(store.arena, this.connections, clock);
    this.keyMemory = new KeyMemory(gate.sizes);
    this.#followSettings();
    this.#joinParts();
  }

  /** A client without a connection, unless one is given to it. */
  readonly createClient = (kind: ClientKind): Client => {
    const { effects, blocking, heap, keyspace } = this;
    const services = {
      effects,
      blocking,
      heap,
      time: this.#time,
      random: keyspace.gate.store.random,
      limits: this.#limits,
    };
    const reply = new Reply((message) => {
      this.stats.countError(message);
      this.errorReplied.emit(client, message);
    });
    const client = new Client(++this.#lastClientId, kind, keyspace.databases[0], reply, services, this.clock.nowMs());
    return client;
  };

  /** Closes every connection and gives back the data's memory. */
  close(): void {
    const { gate } = this.keyspace;
    this.background.close();
    this.dispatcher.close();
    this.connections.closeAll();
    this.blocking.close();
    this.pauses.close();
    gate.store.arena.releaseAll();
  }

  #followSettings(): void {
    const { config, connections, background } = this;
    const limits = this.#limits;
    config.of(settings.hz).bind(background, 'hz');
    config.of(settings.maxclients).bind(limits, 'maxClients');
    config.of(settings.protoMaxBulkLen).bind(limits, 'maxBulkBytes');
    config.of(settings.clientQueryBufferLimit).bind(limits, 'maxQueryBytes');
    config.of(settings.clientOutputBufferLimit).bind(connections, 'outputLimits');
  }

  #joinParts(): void {
    const { background, blocking, connections, dispatcher, watches } = this;
    const { gate } = this.keyspace;
    const endTransaction = (client: Client): void => {
      client.transaction = undefined;
      watches.unwatchAll(client);
    };
    dispatcher.transactionAborted.listen(endTransaction);
    dispatcher.reopened.listen(background.wake);
    connections.clientReset.listen((client) => {
      blocking.release(client);
      endTransaction(client);
    });

    const reclaim = (): boolean => gate.reclaimer.step();
    gate.reclaimer.backlogged.listen(() => background.add(reclaim));
    const readClock = (): void => {
      connections.tickMs = this.clock.nowMs();
      gate.access.tick(connections.tickMs);
    };
    readClock();
    for (const signal of [background.tick, background.timeJumped]) {
      signal.listen(readClock);
      signal.listen(blocking.expire);
    }
    background.every(TRIM_PERIOD_MS, () => {
      background.add(gate.store.arena.trimPage);
      connections.lookAhead.forget();
      for (const connection of connections.byId.values())
        if (!connection.enforceOutputLimit()) connection.trimBuffers();
    });
  }

  readonly #afterBackgroundWork = (): void => {
    this.dispatcher.settle();
    this.dispatcher.serveBlockedClients();
    this.connections.sendQueue.schedule();
  };
}
