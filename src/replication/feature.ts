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
    const { commands, config, executor, info, lifecycle, log, timer } = engine;
    const { dialer, randomBytes } = this.#services;
    const { aofWaits, loading, snapshots, storage } = this.#persistence;
    const { libraries } = this.#scripting;
    const counters = new SyncCounters(engine);
    const history = new History(randomBytes, log);
    const producer = new Producer(history, executor);
    const replicas = new Replicas(history, { ...engine, counters });
    const base = {
      ...engine,
      aofWaits,
      counters,
      dialer,
      history,
      libraries,
      loading,
      producer,
      replicas,
      snapshots,
      storage,
    };
    const upstream = new Upstream(base);
    const role = new Role({ ...base, upstream });
    const parts = { ...base, role, upstream };
    Object.assign(this, { history, replicas, role, upstream });
    config.of(replBacklogSize).bind(history, 'backlogBytes');

    const fullSyncs = new FullSyncs(parts);
    const failover = new Failover(parts);
    const waits = new Waits(parts);
    const localExpiry = new LocalExpiry(parts);
    const reportParts = { ...parts, failover, healthFields: requireReplicas(engine, role, replicas) };
    startHeartbeat(parts);
    catchUpBeforeShutdown(engine, history, replicas, () => waits.requestAcks());
    restrictReplica(parts);
    resumeAfterRestarts(parts);
    watchPropagationErrors(parts);
    watchDiskFaults(parts);
    accountForMemory(parts);

    commands.add('generic', [waits.command]);
    commands.add('server', [
      ...replicaofCommands(engine, role, failover),
      ...syncCommands({ ...parts, failover, fullSyncs }),
      replconfCommand(replicas, timer, () => upstream.link?.stream?.acknowledge()),
      roleCommand(reportParts),
      failover.command,
    ]);
    info.add('Server', () => ({
      ...(lifecycle.catchUpLeftMs !== undefined && { shutdown_in_milliseconds: lifecycle.catchUpLeftMs }),
    }));
    engine.debug.add(...debugCommands(parts));
    info.add('Replication', () => replicationFields(reportParts));
    info.add('Stats', () => ({ ...counters.fields(), slave_expires_tracked_keys: localExpiry.keyCount }));
    this.#persistence.isMakingOtherDump = () => fullSyncs.isMakingSnapshot;
  }
}
