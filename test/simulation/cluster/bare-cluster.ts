import type { ClusterNode } from '../../../src/cluster/bus/node.ts';
import type { Packet } from '../../../src/cluster/bus/packet.ts';
import { Signal } from '../../../src/keyspace/signal.ts';
import { SLOT_COUNT } from '../../../src/protocol/slots.ts';
import type { Simulation } from '../simulation.ts';
import { disagreement } from './agreement.ts';
import { BareNode } from './bare-node.ts';

const OPERATOR_ROUND_TRIP_MS = 1;

export interface BareClusterOptions {
  readonly masterCount: number;
  readonly replicaCount: number;
  readonly nodeTimeoutMs: number;
  /** Whether nodes write their nodes.conf, without which they cannot restart. */
  readonly isDurable: boolean;
}

/** Bare nodes on a simulation's time and network, and what an operator does with them. */
export class BareCluster {
  readonly simulation: Simulation;
  readonly options: BareClusterOptions;
  readonly nodes: BareNode[];
  readonly byIp: Map<string, BareNode>;
  readonly packetSent = new Signal<Packet>();
  /** A node has taken a step and settled. */
  readonly stepped = new Signal<BareNode>();

  constructor(simulation: Simulation, options: BareClusterOptions) {
    this.simulation = simulation;
    this.options = options;
    this.nodes = Array.from({ length: options.masterCount + options.replicaCount }, (_, i) => new BareNode(this, i));
    this.byIp = new Map(this.nodes.map((node) => [node.ip, node]));
  }

  get masters(): BareNode[] {
    return this.nodes.filter((node) => node.isUp && node.myself.isVoter);
  }

  /**
   * Does what `redis-cli --cluster create` does, which is to visit one node after another.
   * Without `numbersEpochs` the nodes start with one epoch.
   */
  async form(numbersEpochs: boolean, timeoutMs: number): Promise<void> {
    const { nodes, simulation } = this;
    const { masterCount } = this.options;
    for (const [index, node] of nodes.entries()) {
      const { topology, membership } = node.bus;
      const boundary = (nth: number) => Math.round((Math.min(nth, masterCount) * SLOT_COUNT) / masterCount);
      node.run(() => {
        for (let slot = boundary(index); slot < boundary(index + 1); slot++)
          topology.slots.assign(slot, topology.myself);
        if (numbersEpochs) topology.setConfigEpoch(topology.myself, BigInt(index + 1));
        if (index > 0) membership.startHandshake(nodes[0].address, true);
      });
      await simulation.sleep(OPERATOR_ROUND_TRIP_MS);
    }
    await this.untilAgreed(timeoutMs);
    for (const [index, node] of nodes.slice(masterCount).entries()) {
      node.run(() => node.bus.roles.follow(viewOf(nodes[index % masterCount], node)));
      await simulation.sleep(OPERATOR_ROUND_TRIP_MS);
    }
    await this.untilAgreed(timeoutMs);
    simulation.note('the cluster has formed');
  }

  /** Moves a slot as SETSLOT does, telling only the two nodes concerned. */
  moveSlot(slot: number, source: BareNode, target: BareNode): void {
    target.run(() => {
      target.bus.topology.slots.importingFrom.set(slot, viewOf(source, target));
      target.bus.claims.handOver(slot, target.myself);
    });
    source.run(() => source.bus.claims.handOver(slot, viewOf(target, source)));
  }

  async untilAgreed(timeoutMs: number): Promise<void> {
    await this.simulation
      .until('all nodes agree', timeoutMs, () => this.#disagreement() === undefined)
      .catch((error: Error) => Promise.reject(new Error(`${error.message}: ${this.#disagreement()}`)));
  }

  #disagreement(): string | undefined {
    return disagreement(this.nodes.filter((node) => node.isUp));
  }
}

function viewOf(node: BareNode, observer: BareNode): ClusterNode {
  return observer.bus.topology.find(node.myself.id) as ClusterNode;
}
