import { Signal } from '../../keyspace/signal.ts';
import type { BusCore } from './core.ts';
import type { ClusterNode } from './node.ts';

/** Changes this node's own role, in the topology and in replication together. */
export class Roles {
  /** Whatever failover was under way is over. */
  readonly changed = new Signal();
  readonly #core: BusCore;

  constructor(core: BusCore) {
    this.#core = core;
  }

  follow(master: ClusterNode): void {
    const { host, topology, heartbeats } = this.#core;
    const isNewShard = master.shardId !== topology.myself.shardId;
    topology.slots.closeSlots();
    topology.makeReplica(topology.myself, master);
    if (!master.isLost) host.dataset.follow(master.address, isNewShard);
    heartbeats.announceSoon();
    this.changed.emit();
  }

  /** Becomes a master without slots. */
  lead(): void {
    const { host, topology } = this.#core;
    topology.makeMaster(topology.myself);
    host.dataset.stopFollowing();
    this.changed.emit();
  }

  /** Takes the master's slots. The config epoch must already be one that beats it. */
  replace(master: ClusterNode): void {
    const { topology, heartbeats } = this.#core;
    this.lead();
    topology.slots.transfer(master, topology.myself);
    heartbeats.announce();
  }
}
