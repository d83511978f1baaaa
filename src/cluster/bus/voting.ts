import { slotsIn } from '../../protocol/slots.ts';
import type { BusCore } from './core.ts';
import type { ClusterNode } from './node.ts';
import type { Header } from './packet.ts';

/** In node timeouts: how long the winner has to make itself known before a sibling may get a vote. */
const TIME_BETWEEN_VOTES = 2;

/** A master's side of an election. It votes once in an epoch, and the vote is on disk before it leaves. */
export class Voting {
  readonly #core: BusCore;
  /** When a replica of each master last got this node's vote. */
  readonly #votedAtMs = new WeakMap<ClusterNode, number>();

  constructor(core: BusCore) {
    this.#core = core;
  }

  requested(candidate: ClusterNode, request: Header): void {
    const { host, topology, links } = this.#core;
    if (!topology.myself.isVoter) return;
    const objection = this.objectionTo(candidate, request);
    if (objection) return host.log('warning', `Failover auth denied to ${candidate}: ${objection}`);
    topology.lastVoteEpoch = topology.currentEpoch;
    topology.hasUnsavedPromise = true;
    this.#votedAtMs.set(candidate.shardMaster, host.nowMs());
    links.send(candidate.outbound, { type: 'auth-ack' });
    host.log('notice', `Failover auth granted to ${candidate} for epoch ${topology.currentEpoch}`);
  }

  objectionTo({ master, isReplica }: ClusterNode, request: Header): string | undefined {
    const { host, topology } = this.#core;
    const { currentEpoch, lastVoteEpoch, slots } = topology;
    if (request.currentEpoch < currentEpoch) return `reqEpoch (${request.currentEpoch}) < curEpoch(${currentEpoch})`;
    if (lastVoteEpoch === currentEpoch) return `already voted for epoch ${currentEpoch}`;
    if (!isReplica) return 'it is a master node';
    if (!master) return "I don't know its master";
    if (master.health !== 'failed' && !request.isManual) return 'its master is up';
    const waitMs = (this.#votedAtMs.get(master) ?? 0) + host.settings.nodeTimeoutMs * TIME_BETWEEN_VOTES - host.nowMs();
    if (waitMs > 0 && this.#votedAtMs.has(master)) return `can't vote about this master before ${waitMs} milliseconds`;
    for (const slot of slotsIn(request.slots)) {
      const epoch = slots.ownerOf(slot)?.configEpoch ?? 0n;
      if (epoch > request.configEpoch) return `slot ${slot} epoch (${epoch}) > reqEpoch (${request.configEpoch})`;
    }
    return undefined;
  }
}
