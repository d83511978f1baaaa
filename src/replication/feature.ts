import type { Engine, Feature } from '../engine/engine.ts';
import type { Services } from '../engine/host.ts';
import type { Persistence } from '../persistence/feature.ts';
import type { Scripting } from '../scripting/feature.ts';
import { SyncCounters } from './counters.ts';
import { debugCommands } from './debug-commands.ts';
import { History } from './history.ts';
import { catchUpBeforeShutdown } from './master/catch-up.ts';
import { Failover } from './master/failover.ts';
import { FullSyncs } from './master/full-syncs.ts';
import { startHeartbeat } from './master/heartbeat.ts';
import { requireReplicas } from './master/min-replicas.ts';
import { Producer } from './master/producer.ts';
import { replconfCommand } from './master/replconf.ts';
import { Replicas } from './master/replicas.ts';
import { syncCommands } from './master/sync-commands.ts';
import { AofWaits } from './master/wait-aof.ts';
import { Waits } from './master/waits.ts';
import { accountForMemory } from './memory.ts';
import { watchDiskFaults, watchPropagationErrors } from './propagation-errors.ts';
import { LocalExpiry } from './replica/local-expiry.ts';
import { restrictReplica } from './replica/restrictions.ts';
import { Upstream } from './replica/upstream.ts';
import { replicaofCommands } from './replicaof.ts';
import { replicationFields, roleCommand } from './reports.ts';
import { resumeAfterRestarts } from './restarts.ts';
import { Role } from './role.ts';
import { REPLICATION_SETTINGS, replBacklogSize } from './settings.ts';

/** Masters and replicas. Its parts are there for later features once it is installed. */
export class Replication implements Feature {
  readonly settings = REPLICATION_SETTINGS;
  /** Becomes a replica with `follow` or a master with `promote`, and tells of changes. */
  role!: Role;
  /** The replication IDs and the offset. */
  history!: History;
  /** On a replica: the state of the link, and since when it is down. */
  upstream!: Upstream;
  /** Those that follow this server, with their offsets. */
  replicas!: Replicas;
  readonly #services: Services;
  readonly #persistence: Persistence;
  readonly #scripting: Scripting;

  constructor(services: Services, persistence: Persistence, scripting: Scripting) {
    this.#services = services;
    this.#persistence = persistence;
    this.#scripting = scripting;
  }

  install(engine: Engine): void {
    const { background, blocking, config, connections, dispatcher, effects, executor, guards, keyspace } = engine;
    const { log, pauses, stats, timer } = engine;
    const { dialer, randomBytes } = this.#services;
    const { loading, storage } = this.#persistence;
    const { libraries } = this.#scripting;
    const counters = new SyncCounters({ background, stats, timer });
    const history = new History(randomBytes, log);
    const producer = new Producer(history, executor);
    const replicas = new Replicas(history, { config, connections, counters, guards, log, timer });
    const transferParts = { background, config, keyspace, libraries, loading, log, pauses, storage, timer };
    const upstream = new Upstream({ ...transferParts, connections, counters, dialer, effects, history, replicas });
    this.history = history;
    this.replicas = replicas;
    this.upstream = upstream;
    this.role = new Role({
      blocking,
      config,
      dispatcher,
      effects,
      executor,
      history,
      producer,
      replicas,
      timer,
      upstream,
    });
    engine.identity.isReplica = () => this.role.master !== undefined;
    config.of(replBacklogSize).bind(history, 'backlogBytes');
    const failover = this.#installMaster(engine, producer, counters);
    const localExpiry = this.#installReplica(engine, producer, counters);
    this.#report(engine, failover);
    engine.info.add('Stats', () => ({ ...counters.fields(), slave_expires_tracked_keys: localExpiry.keyCount }));
  }

  #installMaster(engine: Engine, producer: Producer, counters: SyncCounters): Failover {
    const { background, blocking, commands, config, connections, debug, lifecycle, log, pauses, timer } = engine;
    const { history, replicas, role, upstream } = this;
    const { snapshots, storage } = this.#persistence;
    const { libraries } = this.#scripting;
    const stream = { history, producer, replicas };
    const fullSyncs = new FullSyncs({ ...stream, background, config, libraries, log, snapshots, storage, timer });
    const failover = new Failover({ background, history, log, pauses, replicas, role, timer });
    const waits = new Waits({ ...stream, blocking, connections, pauses, role });
    const aofWaits = new AofWaits({ aof: storage?.aof, blocking, replicas, role, waits });
    startHeartbeat({ ...stream, background, config, log, pauses, role, timer });
    catchUpBeforeShutdown({ lifecycle, log }, history, replicas, () => waits.requestAcks());
    commands.add('generic', [aofWaits.command, waits.command]);
    commands.add('server', [
      ...replicaofCommands({ connections, log }, role, failover),
      ...syncCommands({ counters, failover, fullSyncs, history, log, replicas, role }),
      replconfCommand(replicas, timer, () => upstream.link?.stream?.acknowledge()),
      failover.command,
    ]);
    debug.add(...debugCommands({ history, producer, role }));
    return failover;
  }

  #installReplica(engine: Engine, producer: Producer, counters: SyncCounters): LocalExpiry {
    const { background, config, dispatcher, effects, errorReplied, executor, guards, keyspace } = engine;
    const { lifecycle, log, pauses, timer } = engine;
    const { history, role, upstream } = this;
    const { loading, snapshots, storage } = this.#persistence;
    restrictReplica({ identity: engine.identity, config, executor, guards, keyspace, role });
    resumeAfterRestarts({
      effects,
      history,
      keyspace,
      lifecycle,
      loading,
      producer,
      role,
      snapshots,
      storage,
      upstream,
    });
    watchPropagationErrors({ config, counters, errorReplied, log, timer, upstream });
    watchDiskFaults({ config, guards, log, storage, timer });
    return new LocalExpiry({ background, config, dispatcher, executor, keyspace, pauses, role });
  }

  #report({ background, commands, config, guards, info, lifecycle, memory, timer }: Engine, failover: Failover): void {
    const { history, replicas, role, upstream } = this;
    const healthFields = requireReplicas({ background, config, guards }, role, replicas);
    const parts = { config, failover, healthFields, history, replicas, timer, upstream };
    accountForMemory({ config, history, info, memory, replicas, upstream });
    commands.add('server', [roleCommand(parts)]);
    info.add('Server', () => ({
      ...(lifecycle.catchUpLeftMs !== undefined && { shutdown_in_milliseconds: lifecycle.catchUpLeftMs }),
    }));
    info.add('Replication', () => replicationFields(parts));
  }
}
