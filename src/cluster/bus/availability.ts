import type { BusHost } from './host.ts';
import type { Topology } from './topology.ts';

const RESTART_DELAY_MS = 2000;
const MIN_REJOIN_DELAY_MS = 500;
const MAX_REJOIN_DELAY_MS = 5000;

/** Decides whether this node serves keys: only with a majority in reach and, unless told otherwise, every slot served. */
export class Availability {
  isUp = false;
  readonly #host: BusHost;
  readonly #topology: Topology;
  /** A master that has been away may have been replaced, and takes no write until it has had time to hear of that. */
  #waryUntilMs: number;

  constructor(host: BusHost, topology: Topology) {
    this.#host = host;
    this.#topology = topology;
    this.#waryUntilMs = topology.nodes.length > 1 ? host.nowMs() + RESTART_DELAY_MS : 0;
  }

  update(): void {
    const { settings, log } = this.#host;
    const { slots, quorum, myself } = this.#topology;
    const nowMs = this.#host.nowMs();
    let reachableCount = 0;
    let hasFailedOwner = false;
    for (const { health } of slots.owners) {
      if (health === 'ok') reachableCount++;
      hasFailedOwner ||= health === 'failed';
    }
    const hasMajority = reachableCount >= quorum;
    if (!hasMajority && slots.owners.size > 0)
      this.#waryUntilMs = nowMs + Math.min(Math.max(settings.nodeTimeoutMs, MIN_REJOIN_DELAY_MS), MAX_REJOIN_DELAY_MS);
    const isCovered = slots.isComplete && !hasFailedOwner;
    const isUp = hasMajority && (isCovered || !settings.requiresFullCoverage);
    if (isUp === this.isUp || (isUp && myself.isMaster && nowMs < this.#waryUntilMs)) return;
    this.isUp = isUp;
    log(isUp ? 'notice' : 'warning', `Cluster state changed: ${isUp ? 'ok' : 'fail'}`);
  }
}
