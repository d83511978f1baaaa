import type { BusCore } from './core.ts';
import type { Link } from './links.ts';
import { asNodeHost } from './names.ts';
import { ClusterNode, isSameAddress, NO_ADDRESS } from './node.ts';
import { type Address, type Extensions, type Header, NodeFlag, type Rumor } from './packet.ts';

const MIN_HANDSHAKE_TIMEOUT_MS = 1000;

/** Which nodes there are, and where. A node joins by a MEET, or on the word of one that has joined. */
export class Membership {
  readonly #core: BusCore;

  constructor(core: BusCore) {
    this.#core = core;
  }

  startHandshake(address: Address, introduces: boolean): void {
    const { host, topology, links } = this.#core;
    const isUnderWay = (node: ClusterNode): boolean =>
      node.handshake !== undefined &&
      isSameAddress(node.address, address) &&
      (node.handshake.introduces || !introduces);
    if (topology.nodes.some(isUnderWay)) return;
    const node = new ClusterNode(host.newId(), address);
    node.handshake = { startedAtMs: host.nowMs(), introduces };
    topology.add(node);
    links.dial(node);
  }

  /** Learns what a ping or a MEET tells by arriving: this node's own address, and that of a newcomer. */
  greeted(link: Link, header: Header, isMeet: boolean): void {
    const { host, topology } = this.#core;
    const { myself } = topology;
    const ip = link.wire.localIp;
    if ((isMeet || myself.address.ip === '') && host.settings.announcedIp === '' && ip !== myself.address.ip) {
      myself.address = { ...myself.address, ip };
      topology.isUnsaved = true;
      host.log('notice', `IP address for this node updated to ${ip}`);
    }
    if (isMeet && !topology.find(header.senderId)) this.startHandshake(senderAddress(link, header), false);
  }

  /** Checks who has answered on a link that this node made, and returns whether the link is worth keeping. */
  identify(node: ClusterNode, header: Header): boolean {
    const { host, topology, links, heartbeats } = this.#core;
    if (node.id === header.senderId && !node.handshake) return true;
    const known = topology.find(header.senderId);
    if (!node.handshake) {
      host.log('notice', `Node ${header.senderId} answers at the address of ${node}, which is now unknown`);
      node.isLost = true;
      node.address = NO_ADDRESS;
      topology.isUnsaved = true;
      links.close(node.outbound);
    } else if (known) {
      if (known !== topology.myself) this.relocate(known, senderAddress(node.outbound as Link, header));
      this.remove(node);
    } else {
      node.mayNotKnowMe = node.handshake.introduces;
      node.handshake = undefined;
      // A MEET does not tell what kind of port it names.
      node.address = { ...node.address, tcpPort: header.address.tcpPort, tlsPort: header.address.tlsPort };
      topology.rename(node, header.senderId);
      heartbeats.introduceSoon(node);
      host.log('verbose', `Handshake with node ${node.id} completed.`);
      return true;
    }
    return false;
  }

  relocate(node: ClusterNode, address: Address): void {
    const { host, topology, links } = this.#core;
    if (isSameAddress(node.address, address) || !asNodeHost(address.ip)) return;
    node.address = address;
    node.isLost = false;
    node.redialAtMs = 0;
    topology.isUnsaved = true;
    links.close(node.outbound);
    host.log('notice', `Address updated for node ${node}, now ${address.ip}:${address.tcpPort || address.tlsPort}`);
    if (topology.myself.master === node) host.dataset.follow(address, false);
  }

  /** Adds a node that a member has told of. */
  adopt({ id, address, flags }: Rumor): void {
    const { topology, links, heartbeats, bans } = this.#core;
    if (flags & (NodeFlag.NO_ADDRESS | NodeFlag.HANDSHAKE) || bans.has(id) || !asNodeHost(address.ip)) return;
    const node = new ClusterNode(id, address);
    node.isReplica = (flags & NodeFlag.REPLICA) !== 0;
    topology.add(node);
    links.dial(node);
    heartbeats.introduceSoon(node);
  }

  readExtensions(sender: ClusterNode, { hostname, humanName, shardId, forgotten }: Extensions): void {
    const { topology } = this.#core;
    topology.isUnsaved ||= sender.hostname !== hostname;
    sender.hostname = hostname;
    // The shard ID is in every packet that has all of the sender's extensions.
    if (shardId !== undefined) {
      topology.isUnsaved ||= sender.humanName !== humanName;
      sender.humanName = humanName;
      if (!sender.master) topology.setShardId(sender, shardId);
    }
    for (const { id, ttlSeconds } of forgotten) {
      const node = topology.find(id);
      if (node && node !== topology.myself && node !== topology.myself.master) this.forget(node, ttlSeconds);
    }
  }

  forget(node: ClusterNode, ttlSeconds?: number): void {
    this.#core.bans.add(node.id, ttlSeconds);
    this.remove(node);
  }

  remove(node: ClusterNode): void {
    const { topology, links } = this.#core;
    links.close(node.outbound);
    links.close(node.inbound);
    topology.remove(node);
  }

  tick(): void {
    const { host, topology, links } = this.#core;
    const expiredBeforeMs = host.nowMs() - Math.max(host.settings.nodeTimeoutMs, MIN_HANDSHAKE_TIMEOUT_MS);
    for (let i = topology.nodes.length - 1; i >= 0; i--) {
      const node = topology.nodes[i];
      if (node.handshake && node.handshake.startedAtMs < expiredBeforeMs) this.remove(node);
      else if (node !== topology.myself) links.maintain(node);
    }
  }
}

export function senderAddress(link: Link, { address }: Header): Address {
  return { ...address, ip: asNodeHost(address.ip) ?? link.wire.remoteIp };
}
