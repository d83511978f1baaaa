import type { Config } from '../engine/config/config.ts';
import { databases } from '../engine/config/core-settings.ts';
import { atPlace } from '../engine/config/directive.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import type { Engine, Feature } from '../engine/engine.ts';
import type { Services } from '../engine/host.ts';
import type { Slotting } from '../keyspace/key-table.ts';
import type { Persistence } from '../persistence/feature.ts';
import type { Replication } from '../replication/feature.ts';
import { replicaof } from '../replication/settings.ts';
import type { Scripting } from '../scripting/feature.ts';
import { installCommands } from './deferred.ts';
import { Member } from './member.ts';
import { busPortOf } from './own-settings.ts';
import { KeySlots } from './routing/key-slots.ts';
import { CLUSTER_SETTINGS, clusterEnabled, compatibilitySampleRatio } from './settings.ts';
import { CompatibilityCheck } from './statistics/compatibility.ts';

/** Redis Cluster. A server that is in none gets only the commands' refusals, and pays nothing for it. */
export class Cluster implements Feature {
  readonly settings = CLUSTER_SETTINGS;
  readonly deferred: Feature['deferred'] = {
    prefixes: ['cluster', 'asking', 'readonly', 'readwrite', 'trimslots'],
    load: () => ({ install: (engine) => installCommands(engine, this.member) }),
  };
  /** Set by the installation, in cluster mode. */
  member: Member | undefined = undefined;
  readonly #services: Services;
  readonly #persistence: Persistence;
  readonly #replication: Replication;
  readonly #scripting: Scripting;
  #keySlots: KeySlots | undefined;

  constructor(services: Services, persistence: Persistence, replication: Replication, scripting: Scripting) {
    this.#scripting = scripting;
    this.#services = services;
    this.#persistence = persistence;
    this.#replication = replication;
  }

  slotting(config: Config): Slotting | undefined {
    if (!config.of(clusterEnabled).value) return undefined;
    atPlace(config.of(replicaof).place, () => {
      if (config.of(replicaof).value) throw new ConfigError('replicaof directive not allowed in cluster mode');
    });
    if (busPortOf(config) > 65_535)
      throw new Error(
        'The cluster bus is on port + 10000, so the port must be 55535 or less, unless cluster-port is set.',
      );
    config.of(replicaof).isDerived = true;
    config.of(databases).value = 1;
    this.#keySlots = new KeySlots();
    return this.#keySlots;
  }

  install(engine: Engine): void {
    const { info } = engine;
    const keySlots = this.#keySlots;
    const parts = { services: this.#services, replication: this.#replication, disk: this.#persistence.storage?.disk };
    const member = keySlots && new Member(engine, { ...parts, keySlots });
    this.member = member;
    if (!member) this.#checkCompatibilityOnceAsked(engine);
    const sockets = member?.network.sockets ?? new Set();
    info.add('Clients', () => ({ cluster_connections: sockets.size }));
    info.add('Memory', () => ({
      mem_cluster_links: [...sockets].reduce((sum, { unsentBytes, framer }) => sum + unsentBytes + framer.heldBytes, 0),
    }));
    info.add('Cluster', () => ({ cluster_enabled: member ? 1 : 0 }));
  }

  #checkCompatibilityOnceAsked(engine: Engine): void {
    let isInstalled = false;
    engine.config.of(compatibilitySampleRatio).follow((percent) => {
      if (percent === 0 || isInstalled) return;
      isInstalled = true;
      new CompatibilityCheck(engine, this.#scripting).install();
    });
  }
}
