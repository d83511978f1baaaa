import type { Bans } from './bans.ts';
import type { BusHost } from './host.ts';
import type { Link, Links } from './links.ts';
import type { ClusterNode } from './node.ts';
import type { Extensions, Heartbeat, Rumor } from './packet.ts';
import type { Topology } from './topology.ts';

const MIN_RUMORS = 3;
/** With a tenth of the nodes in each packet, a majority's reports of a failure meet before they lapse. */
const RUMORED_SHARE = 10;
const TICKS_PER_RANDOM_PING = 10;
const RANDOM_PING_CANDIDATES = 5;
/** How many nodes are told at once of a newcomer. They tell as many each. */
const NEWS_FANOUT = 8;

/** Sends pings and pongs, and chooses the gossip that they carry. */
export class Heartbeats {
  readonly #host: BusHost;
  readonly #topology: Topology;
  readonly #links: Links;
  readonly #bans: Bans;
  #tickCount = 0;
  #hasOwnNews = false;
  readonly #newcomers: ClusterNode[] = [];

  constructor(host: BusHost, topology: Topology, links: Links, bans: Bans) {
    this.#host = host;
    this.#topology = topology;
    this.#links = links;
    this.#bans = bans;
  }

  /** With `news`, the gossip is about those nodes instead of a sample. */
  ping(node: ClusterNode, news?: readonly ClusterNode[]): void {
    if (node.outbound?.state !== 'open') return;
    node.pingSentAtMs ||= this.#host.nowMs();
    // A node whose own handshake has timed out would answer pings for ever, and never join.
    const isMeet = node.handshake?.introduces || (node.mayNotKnowMe && !node.inbound);
    this.send(node.outbound, isMeet ? 'meet' : 'ping', news);
  }

  send(link: Link, type: Heartbeat['type'], news?: readonly ClusterNode[]): void {
    const gossip = this.#gossipFor(link.node, news);
    this.#links.send(link, { type, gossip, extensions: this.#extensionsFor(link.node) });
  }

  /** Tells nodes of this one's state now, with a pong that nobody asked for. */
  announce(nodes: readonly ClusterNode[] = this.#topology.nodes): void {
    for (const { outbound, handshake } of nodes)
      if (outbound?.state === 'open' && !handshake) this.send(outbound, 'pong');
  }

  /** Pings all nodes on the next tick, so that a run of changes costs one packet. */
  announceSoon(): void {
    this.#hasOwnNews = true;
  }

  /** Tells a few nodes of a new member on the next tick. Ordinary gossip would take seconds to come round to it. */
  introduceSoon(newcomer: ClusterNode): void {
    this.#newcomers.push(newcomer);
  }

  tick(): void {
    const { nodes } = this.#topology;
    const { pingIntervalMs, nodeTimeoutMs } = this.#host.settings;
    const staleBeforeMs = this.#host.nowMs() - (pingIntervalMs || nodeTimeoutMs / 2);
    if (++this.#tickCount % TICKS_PER_RANDOM_PING === 0) this.#pingOneAtRandom();
    for (const node of nodes) if (node.pingSentAtMs === 0 && node.pongReceivedAtMs < staleBeforeMs) this.ping(node);
    this.#spreadNews();
  }

  #spreadNews(): void {
    if (this.#hasOwnNews) for (const node of this.#topology.nodes) this.ping(node);
    this.#hasOwnNews = false;
    if (this.#newcomers.length === 0) return;
    const newcomers = this.#newcomers.splice(0);
    const isListener = (node: ClusterNode): boolean => node.outbound?.state === 'open';
    for (const node of this.#sample(NEWS_FANOUT, isListener)) this.ping(node, newcomers);
  }

  #pingOneAtRandom(): void {
    const isIdle = (node: ClusterNode): boolean => node.outbound?.state === 'open' && node.pingSentAtMs === 0;
    const [stalest] = this.#sample(RANDOM_PING_CANDIDATES, isIdle).sort(
      (a, b) => a.pongReceivedAtMs - b.pongReceivedAtMs,
    );
    if (stalest) this.ping(stalest);
  }

  /** Up to `count` suitable nodes, from a random place in the list. */
  #sample(count: number, isSuitable: (node: ClusterNode) => boolean): ClusterNode[] {
    const { nodes } = this.#topology;
    const start = this.#host.random.below(nodes.length);
    const sample: ClusterNode[] = [];
    for (let i = 0; i < nodes.length && sample.length < count; i++) {
      const node = nodes[(start + i) % nodes.length];
      if (isSuitable(node)) sample.push(node);
    }
    return sample;
  }

  /** Every suspect is in every packet, so that a failure is agreed on quickly. */
  #gossipFor(receiver: ClusterNode | undefined, news?: readonly ClusterNode[]): Rumor[] {
    const { nodes, myself, suspects } = this.#topology;
    const isWorthTelling = (node: ClusterNode): boolean =>
      node !== myself &&
      node !== receiver &&
      node.health !== 'suspected' &&
      !node.handshake &&
      !node.isLost &&
      (node.outbound?.state === 'open' || node.slotCount > 0);
    const count = Math.max(MIN_RUMORS, Math.floor(nodes.length / RUMORED_SHARE));
    const subjects = news ? news.filter(isWorthTelling) : this.#sample(count, isWorthTelling);
    for (const suspect of suspects) if (!suspect.isLost) subjects.push(suspect);
    return subjects.map(rumorAbout);
  }

  /** Redis 7.0 knows only the host name, and logs a warning for every other extension. */
  #extensionsFor(receiver: ClusterNode | undefined): Extensions {
    const { hostname, humanName, shardId } = this.#topology.myself;
    if (!receiver?.takesExtensions) return { hostname, humanName: '', shardId: undefined, forgotten: [] };
    return { hostname, humanName, shardId, forgotten: this.#bans.list() };
  }
}

function rumorAbout({ id, address, flags, pingSentAtMs, pongReceivedAtMs }: ClusterNode): Rumor {
  const pingSentSeconds = Math.floor(pingSentAtMs / 1000);
  return { id, address, flags, pingSentSeconds, pongReceivedSeconds: Math.floor(pongReceivedAtMs / 1000) };
}
