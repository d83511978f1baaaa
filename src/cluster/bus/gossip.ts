import type { BusCore } from './core.ts';
import type { FailureDetector } from './failure-detector.ts';
import type { Membership } from './membership.ts';
import type { ClusterNode } from './node.ts';
import { NodeFlag, type Rumor } from './packet.ts';

/** How far another node's clock may be ahead for its times to be believed. */
const CLOCK_SKEW_MS = 500;

/** Takes in what members say about each other. */
export class Gossip {
  readonly #core: BusCore;
  readonly #membership: Membership;
  readonly #failures: FailureDetector;

  constructor(core: BusCore, membership: Membership, failures: FailureDetector) {
    this.#core = core;
    this.#membership = membership;
    this.#failures = failures;
  }

  hear(sender: ClusterNode, gossip: readonly Rumor[]): void {
    const { topology } = this.#core;
    for (const rumor of gossip) {
      const node = topology.find(rumor.id);
      if (!node) this.#membership.adopt(rumor);
      else if (node !== topology.myself && !node.handshake) this.#hearOf(node, sender, rumor);
    }
  }

  #hearOf(node: ClusterNode, sender: ClusterNode, { flags, address, pongReceivedSeconds }: Rumor): void {
    const isUnreachable = (flags & (NodeFlag.SUSPECTED | NodeFlag.FAILED)) !== 0;
    if (sender.isMaster) this.#failures.report(node, sender, isUnreachable);
    if (isUnreachable) return;
    // A node that others reach and this one does not may have moved.
    if (node.health !== 'ok' && !(flags & NodeFlag.NO_ADDRESS)) this.#membership.relocate(node, address);
    // While nobody doubts a node, another's pong saves a ping, which is what keeps a large cluster quiet.
    const pongAtMs = pongReceivedSeconds * 1000;
    if (pongAtMs <= node.pongReceivedAtMs || node.pingSentAtMs > 0 || this.#failures.countReports(node) > 0) return;
    if (pongAtMs <= this.#core.host.nowMs() + CLOCK_SKEW_MS) node.pongReceivedAtMs = pongAtMs;
  }
}
