import type { BusCore } from './core.ts';
import type { ClusterNode } from './node.ts';
import type { Roles } from './roles.ts';

/** A master that has just won a failover is alone only until its siblings hear of it. */
const ORPHAN_GRACE_MS = 5000;

/** Moves a spare replica to a master that has lost its last one. */
export class ReplicaMigration {
  readonly #core: BusCore;
  readonly #roles: Roles;
  #orphanedAtMs = new Map<ClusterNode, number>();

  constructor(core: BusCore, roles: Roles) {
    this.#core = core;
    this.#roles = roles;
  }

  tick(isClusterUp: boolean): void {
    const { host, topology } = this.#core;
    const nowMs = host.nowMs();
    const mayMove = isClusterUp && host.settings.allowsReplicaMigration && this.#isSpare();
    const orphans = mayMove ? [...topology.slots.owners].filter(isOrphan) : [];
    this.#orphanedAtMs = new Map(orphans.map((orphan) => [orphan, this.#orphanedAtMs.get(orphan) ?? nowMs]));
    for (const [orphan, sinceMs] of this.#orphanedAtMs) {
      if (nowMs - sinceMs <= ORPHAN_GRACE_MS || !this.#isChosen()) continue;
      host.log('notice', `Migrating to orphaned master ${orphan}`);
      this.#roles.follow(orphan);
      return;
    }
  }

  #isSpare(): boolean {
    const { host, topology } = this.#core;
    const siblings = topology.myself.master?.replicas ?? [];
    return siblings.filter(({ health }) => health === 'ok').length > Math.max(1, host.settings.migrationBarrier);
  }

  /** All replicas pick the same one without talking: the lowest ID under the masters that have the most. */
  #isChosen(): boolean {
    const { nodes, myself } = this.#core.topology;
    const ownCount = workingReplicas(myself.shardMaster).length;
    return nodes.every((node) => {
      const replicas = workingReplicas(node);
      return (
        replicas.length < ownCount || (replicas.length === ownCount && replicas.every(({ id }) => id >= myself.id))
      );
    });
  }
}

function workingReplicas({ replicas }: ClusterNode): ClusterNode[] {
  return replicas.filter(({ health }) => health !== 'failed');
}

function isOrphan(master: ClusterNode): boolean {
  return master.wantsReplica && master.health !== 'failed' && workingReplicas(master).length === 0;
}
