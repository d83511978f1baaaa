import type { BusCore } from './core.ts';
import type { ManualFailover } from './manual-failover.ts';
import type { ClusterNode } from './node.ts';
import type { Header } from './packet.ts';
import type { Roles } from './roles.ts';

/** A replica waits this many election delays for each sibling that has more of the data. */
const DELAYS_PER_RANK = 2;
const MIN_DURATION_MS = 2000;

interface Campaign {
  readonly isManual: boolean;
  startsAtMs: number;
  rank: number;
  /** Set once the votes have been asked for. */
  epoch: bigint | undefined;
  readonly voters: Set<ClusterNode>;
}

/** A replica's bid for its master's slots. It wins a new epoch with the votes of a majority of masters. */
export class Election {
  readonly #core: BusCore;
  readonly #roles: Roles;
  readonly #manual: ManualFailover;
  #campaign: Campaign | undefined;
  #lastObstacle = '';

  constructor(core: BusCore, roles: Roles, manual: ManualFailover) {
    this.#core = core;
    this.#roles = roles;
    this.#manual = manual;
  }

  readonly abandon = (): void => {
    this.#campaign = undefined;
  };

  voteReceived(voter: ClusterNode, { currentEpoch }: Header): void {
    if (voter.isVoter && currentEpoch === this.#campaign?.epoch) this.#campaign.voters.add(voter);
  }

  /** Takes whatever step is due. */
  advance(): void {
    const { host, topology } = this.#core;
    const { master, neverFailsOver } = topology.myself;
    const isManual = this.#manual.isReady;
    if (!master?.isVoter || !(isManual || (master.health === 'failed' && !neverFailsOver))) return;
    if (!isManual && this.#isDataStale())
      return this.#explain(
        "Disconnected from master for longer than allowed. Please check the 'cluster-replica-validity-factor' configuration option.",
      );
    const durationMs = Math.max(2 * host.settings.nodeTimeoutMs, MIN_DURATION_MS);
    let campaign = this.#campaign;
    if (!campaign || (isManual && !campaign.isManual) || host.nowMs() - campaign.startsAtMs > 2 * durationMs)
      campaign = this.#schedule(master, isManual);
    if (campaign.epoch === undefined && !isManual) this.#yieldToFresher(master, campaign);
    const ageMs = host.nowMs() - campaign.startsAtMs;
    if (ageMs < 0) return;
    if (ageMs > durationMs) return this.#explain('Failover attempt expired.');
    if (campaign.epoch === undefined) this.#askForVotes(campaign);
    else if (countVotes(campaign) >= topology.quorum) this.#win(master, campaign.epoch);
  }

  /** The node timeout that it took to notice the failure is not held against the data. */
  #isDataStale(): boolean {
    const { settings, dataset } = this.#core.host;
    const { replicaValidityFactor, replicaPingPeriodSeconds, nodeTimeoutMs } = settings;
    const allowedMs = replicaPingPeriodSeconds * 1000 + nodeTimeoutMs * (replicaValidityFactor + 1);
    return replicaValidityFactor > 0 && dataset.masterSilenceMs > allowedMs;
  }

  #schedule(master: ClusterNode, isManual: boolean): Campaign {
    const { host, heartbeats } = this.#core;
    const rank = isManual ? 0 : this.#rankUnder(master);
    const { electionDelayMs } = host.settings;
    const delayMs = isManual ? 0 : (1 + rank * DELAYS_PER_RANK) * electionDelayMs + host.random.below(electionDelayMs);
    const offset = host.dataset.replicationOffset;
    host.log('notice', `Start of election delayed for ${delayMs} milliseconds (rank #${rank}, offset ${offset}).`);
    heartbeats.announce(master.replicas);
    this.#lastObstacle = '';
    this.#campaign = { isManual, startsAtMs: host.nowMs() + delayMs, rank, epoch: undefined, voters: new Set() };
    return this.#campaign;
  }

  #yieldToFresher(master: ClusterNode, campaign: Campaign): void {
    const rank = Math.max(campaign.rank, this.#rankUnder(master));
    campaign.startsAtMs += (rank - campaign.rank) * DELAYS_PER_RANK * this.#core.host.settings.electionDelayMs;
    campaign.rank = rank;
  }

  #rankUnder(master: ClusterNode): number {
    const { host, topology } = this.#core;
    const offset = host.dataset.replicationOffset;
    return master.replicas.filter(
      (replica) => replica !== topology.myself && !replica.neverFailsOver && replica.replicationOffset > offset,
    ).length;
  }

  #askForVotes(campaign: Campaign): void {
    const { host, topology, links } = this.#core;
    campaign.epoch = topology.currentEpoch + 1n;
    topology.witnessEpoch(campaign.epoch);
    host.log('notice', `Starting a failover election for epoch ${campaign.epoch}.`);
    links.broadcast({ type: 'auth-req' });
  }

  #win(master: ClusterNode, epoch: bigint): void {
    const { host, topology } = this.#core;
    host.log('notice', "Failover election won: I'm the new master.");
    topology.setConfigEpoch(topology.myself, epoch);
    host.log('notice', `configEpoch set to ${epoch} after successful failover`);
    this.#roles.replace(master);
  }

  #explain(obstacle: string): void {
    if (obstacle !== this.#lastObstacle) this.#core.host.log('notice', `Currently unable to failover: ${obstacle}`);
    this.#lastObstacle = obstacle;
  }
}

/** A master that has since been replaced no longer counts, as its successor may vote in the same epoch. */
function countVotes({ voters }: Campaign): number {
  return [...voters].filter((voter) => voter.isVoter).length;
}
