import type { Dataset } from '../../../src/cluster/bus/host.ts';
import type { Address } from '../../../src/cluster/bus/packet.ts';
import type { BareNode } from './bare-node.ts';

/** Data that is only an offset: a master's grows with every tick, and a replica copies its master's over the network. */
export class BareDataset implements Dataset {
  replicationOffset = 0;
  readonly #node: BareNode;
  #master: BareNode | undefined;
  #syncedAtMs = Number.NEGATIVE_INFINITY;
  #pausedUntilMs = 0;
  #isSyncing = false;

  constructor(node: BareNode) {
    this.#node = node;
  }

  get masterSilenceMs(): number {
    return this.#node.nowMs() - this.#syncedAtMs;
  }

  tick(): void {
    const master = this.#master;
    if (!master && this.#node.nowMs() >= this.#pausedUntilMs) this.replicationOffset++;
    if (!master?.isRunning || this.#isSyncing) return;
    const offset = master.dataset.replicationOffset;
    this.#isSyncing = true;
    this.#node.simulation.network.carry(master.ip, this.#node.ip, () => {
      this.#isSyncing = false;
      if (master !== this.#master) return;
      this.replicationOffset = offset;
      this.#syncedAtMs = this.#node.nowMs();
    });
  }

  follow({ ip }: Address, isNewShard: boolean): void {
    this.#master = this.#node.cluster.byIp.get(ip);
    if (isNewShard) this.#syncedAtMs = Number.NEGATIVE_INFINITY;
  }

  stopFollowing(): void {
    this.#master = undefined;
  }

  pauseWrites(durationMs: number): void {
    this.#pausedUntilMs = this.#node.nowMs() + durationMs;
  }

  resumeWrites(): void {
    this.#pausedUntilMs = 0;
  }

  dropSlot(): void {}

  deliver(): void {}
}
