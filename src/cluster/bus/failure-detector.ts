import type { BusCore } from './core.ts';
import type { ClusterNode } from './node.ts';

/** Both in node timeouts. */
const REPORT_LIFETIME = 2;
const TIME_TO_BE_REPLACED = 2;
/** Ticks are further apart than this only if the process has stood still. */
const STALL_MS = 250;

/** Suspects a node that has been silent for the node timeout, and declares it failed once most masters do. */
export class FailureDetector {
  readonly #core: BusCore;
  #lastTickMs = 0;

  constructor(core: BusCore) {
    this.#core = core;
  }

  tick(): void {
    const { host, topology, links } = this.#core;
    const nowMs = host.nowMs();
    // After a stall of its own, this node has yet to read what came meanwhile.
    const listenedUntilMs = nowMs - this.#lastTickMs > STALL_MS ? this.#lastTickMs : nowMs;
    this.#lastTickMs = nowMs;
    const { nodeTimeoutMs } = host.settings;
    for (const node of topology.nodes) {
      if (node.handshake || node === topology.myself) continue;
      // One that cannot be dialled is never pinged, and must come under suspicion all the same.
      if (node.isLost) node.pingSentAtMs ||= nowMs;
      if (node.pingSentAtMs === 0) continue;
      // Any packet shows life: a pong may be queued behind a flood of messages.
      const silenceMs = listenedUntilMs - Math.max(node.pingSentAtMs, node.heardAtMs);
      const linkAgeMs = nowMs - (node.outbound?.createdAtMs ?? nowMs);
      // It may be only the connection that is broken.
      if (silenceMs > nodeTimeoutMs / 2 && linkAgeMs > nodeTimeoutMs) links.close(node.outbound);
      if (silenceMs > nodeTimeoutMs && node.health === 'ok') this.#suspect(node);
    }
  }

  /** A node has answered a ping. */
  answered(node: ClusterNode): void {
    const { host, topology } = this.#core;
    node.pongReceivedAtMs = host.nowMs();
    node.pingSentAtMs = node.redialAtMs = 0;
    if (node.health === 'ok') return;
    if (node.health === 'failed') {
      // A master's replicas get their chance to replace it, or a flapping one would keep its slots for ever.
      if (node.isVoter && host.nowMs() - node.failedAtMs <= host.settings.nodeTimeoutMs * TIME_TO_BE_REPLACED) return;
      host.log('notice', `Clear FAIL state for node ${node}: it is reachable again.`);
    }
    topology.setHealth(node, 'ok');
  }

  /** Takes a master's opinion of a node. */
  report(node: ClusterNode, reporter: ClusterNode, isUnreachable: boolean): void {
    const { host } = this.#core;
    if (!isUnreachable) {
      if (node.failureReports?.delete(reporter))
        host.log('verbose', `Node ${reporter} reported node ${node} is back online.`);
      return;
    }
    node.failureReports ??= new Map();
    if (!node.failureReports.has(reporter))
      host.log('verbose', `Node ${reporter} reported node ${node} as not reachable.`);
    node.failureReports.set(reporter, host.nowMs());
    this.#failIfAgreed(node);
  }

  countReports({ failureReports }: ClusterNode): number {
    if (!failureReports) return 0;
    const { host } = this.#core;
    const lapsedBeforeMs = host.nowMs() - host.settings.nodeTimeoutMs * REPORT_LIFETIME;
    for (const [reporter, atMs] of failureReports) if (atMs < lapsedBeforeMs) failureReports.delete(reporter);
    return failureReports.size;
  }

  /** Another node has seen the majority. */
  declared(sender: ClusterNode, nodeId: string): void {
    const { host, topology } = this.#core;
    const node = topology.find(nodeId);
    if (!node || node === topology.myself || node.handshake || node.health === 'failed') return;
    host.log('notice', `FAIL message received from ${sender} about ${node}`);
    this.#fail(node);
  }

  #suspect(node: ClusterNode): void {
    const { host, topology, heartbeats } = this.#core;
    host.log('debug', `*** NODE ${node.id} possibly failing`);
    topology.setHealth(node, 'suspected');
    if (!topology.myself.isVoter) return;
    // Those who would replace it count the reports, and need not wait for gossip to bring this one.
    heartbeats.announce(node.replicas);
    this.#failIfAgreed(node);
  }

  #failIfAgreed(node: ClusterNode): void {
    const { host, topology, links } = this.#core;
    if (node.health !== 'suspected') return;
    if (this.countReports(node) + Number(topology.myself.isMaster) < topology.quorum) return;
    host.log('notice', `Marking node ${node} as failing (quorum reached).`);
    this.#fail(node);
    links.broadcast({ type: 'fail', nodeId: node.id });
  }

  #fail(node: ClusterNode): void {
    node.failedAtMs = this.#core.host.nowMs();
    this.#core.topology.setHealth(node, 'failed');
  }
}
