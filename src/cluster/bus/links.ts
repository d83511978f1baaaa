import type { BusHost, Wire } from './host.ts';
import type { ClusterNode } from './node.ts';
import { type Body, type Header, NodeFlag, type PacketType } from './packet.ts';
import type { Topology } from './topology.ts';

const MAX_REDIAL_PAUSE_MS = 1000;

/** Each node dials every other. Requests leave on the link that it made, and pongs come back on the same. */
export class Link {
  readonly isInbound: boolean;
  readonly createdAtMs: number;
  readonly wire: Wire;
  /** An inbound link has none until a known node speaks on it. */
  node: ClusterNode | undefined = undefined;
  state: 'connecting' | 'open' | 'closed';

  constructor(isInbound: boolean, createdAtMs: number, open: (link: Link) => Wire) {
    this.isInbound = isInbound;
    this.createdAtMs = createdAtMs;
    this.state = isInbound ? 'open' : 'connecting';
    this.wire = open(this);
  }
}

/** What a header tells besides the topology. */
export type Condition = Pick<Header, 'isClusterUp' | 'isPaused' | 'isManual'>;

/** The links of one node, and the sending of packets on them. */
export class Links {
  readonly sentCounts = new Map<PacketType, number>();
  /** How many links were closed for having too much unsent. */
  overflowCount = 0;
  readonly #host: BusHost;
  readonly #topology: Topology;
  readonly #condition: () => Condition;

  constructor(host: BusHost, topology: Topology, condition: () => Condition) {
    this.#host = host;
    this.#topology = topology;
    this.#condition = condition;
  }

  dial(node: ClusterNode): void {
    const nowMs = this.#host.nowMs();
    node.outbound = new Link(false, nowMs, (link) => this.#host.dial(node.address, link));
    node.outbound.node = node;
    // A node that refuses the connection is as silent as one that ignores a ping.
    node.pingSentAtMs ||= nowMs;
    const longestPauseMs = Math.min(MAX_REDIAL_PAUSE_MS, this.#host.settings.nodeTimeoutMs / 4);
    node.redialAtMs = nowMs + Math.min(nowMs - node.pingSentAtMs, longestPauseMs);
  }

  /** A node that has dialled again will not use its earlier link. */
  attribute(link: Link, node: ClusterNode): void {
    this.close(node.inbound);
    node.inbound = link;
    link.node = node;
    node.redialAtMs = 0;
  }

  close(link: Link | undefined): void {
    if (!link || link.state === 'closed') return;
    link.state = 'closed';
    link.wire.close();
    if (link.node) link.node[link.isInbound ? 'inbound' : 'outbound'] = undefined;
  }

  /** Closes a node's links that have too much unsent, and dials it if need be. */
  maintain(node: ClusterNode): void {
    if (this.#host.settings.maxUnsentBytes > 0) {
      this.#enforceLimit(node.outbound);
      this.#enforceLimit(node.inbound);
    }
    if (!node.outbound && !node.isLost && node.redialAtMs <= this.#host.nowMs()) this.dial(node);
  }

  /** Without a link, the packet is lost. */
  send(link: Link | undefined, body: Body, header = this.#header()): void {
    if (!link || link.state === 'closed') return;
    this.sentCounts.set(body.type, (this.sentCounts.get(body.type) ?? 0) + 1);
    link.wire.send({ header, body });
  }

  broadcast(body: Body, nodes: readonly ClusterNode[] = this.#topology.nodes): void {
    const header = this.#header();
    for (const node of nodes) if (!node.handshake) this.send(node.outbound, body, header);
  }

  #enforceLimit(link: Link | undefined): void {
    if (!link || link.wire.unsentBytes <= this.#host.settings.maxUnsentBytes) return;
    const direction = link.isInbound ? 'from' : 'to';
    this.#host.log(
      'warning',
      `Freeing cluster link(${direction} node ${link.node?.id}, used memory: ${link.wire.unsentBytes}) due to exceeding send buffer memory limit.`,
    );
    this.overflowCount++;
    this.close(link);
  }

  #header(): Header {
    const { myself, currentEpoch, slots } = this.#topology;
    const { isClusterUp, isPaused, isManual } = this.#condition();
    return {
      senderId: myself.id,
      address: { ...myself.address, ip: this.#host.settings.announcedIp },
      flags: myself.flags | NodeFlag.MYSELF,
      masterId: myself.master?.id,
      currentEpoch,
      configEpoch: myself.shardMaster.configEpoch,
      replicationOffset: this.#host.dataset.replicationOffset,
      slots: slots.rangesOf(myself.shardMaster),
      isClusterUp,
      isPaused,
      isManual,
      takesExtensions: true,
    };
  }
}
