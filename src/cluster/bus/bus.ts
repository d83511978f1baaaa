import { Signal } from '../../keyspace/signal.ts';
import { Availability } from './availability.ts';
import { Bans } from './bans.ts';
import type { BusCore } from './core.ts';
import { Election } from './election.ts';
import { FailureDetector } from './failure-detector.ts';
import { Gossip } from './gossip.ts';
import { Heartbeats } from './heartbeats.ts';
import type { BusHost } from './host.ts';
import { type Link, Links } from './links.ts';
import { ManualFailover } from './manual-failover.ts';
import { Membership, senderAddress } from './membership.ts';
import type { ClusterNode } from './node.ts';
import {
  type Header,
  type Heartbeat,
  isHeartbeat,
  isPublication,
  NodeFlag,
  type Packet,
  type PacketType,
  type Publication,
} from './packet.ts';
import { ReplicaMigration } from './replica-migration.ts';
import { Roles } from './roles.ts';
import { SlotClaims } from './slot-claims.ts';
import type { Topology } from './topology.ts';
import { Voting } from './voting.ts';

export const TICK_MS = 100;

/**
 * One node's part in the cluster protocol, as a state machine without I/O. Its host gives it packets and
 * ticks, and calls `settle` after any number of those, before it lets a packet leave.
 */
export class Bus implements BusCore {
  readonly host: BusHost;
  readonly topology: Topology;
  readonly links: Links;
  readonly bans: Bans;
  readonly heartbeats: Heartbeats;
  readonly availability: Availability;
  readonly membership: Membership;
  readonly failures: FailureDetector;
  readonly roles: Roles;
  readonly claims: SlotClaims;
  readonly manualFailover: ManualFailover;
  readonly election: Election;
  readonly receivedCounts = new Map<PacketType, number>();
  /** A slot's owner, a role or the cluster's state has changed. */
  readonly rerouted = new Signal();
  readonly #gossip: Gossip;
  readonly #voting: Voting;
  readonly #migration: ReplicaMigration;
  #settledVersion = -1;

  constructor(host: BusHost, topology: Topology) {
    this.host = host;
    this.topology = topology;
    this.availability = new Availability(host, topology);
    this.links = new Links(host, topology, () => ({
      isClusterUp: this.availability.isUp,
      isPaused: this.manualFailover.isPaused,
      isManual: this.manualFailover.isReady,
    }));
    this.bans = new Bans(host);
    this.heartbeats = new Heartbeats(host, topology, this.links, this.bans);
    this.membership = new Membership(this);
    this.failures = new FailureDetector(this);
    this.roles = new Roles(this);
    this.claims = new SlotClaims(this, this.roles);
    this.manualFailover = new ManualFailover(this);
    this.election = new Election(this, this.roles, this.manualFailover);
    this.#gossip = new Gossip(this, this.membership, this.failures);
    this.#voting = new Voting(this);
    this.#migration = new ReplicaMigration(this, this.roles);
    this.roles.changed.listen(this.election.abandon);
    this.roles.changed.listen(this.manualFailover.end);
  }

  /** A link that this node dialled has been made. */
  connected(link: Link): void {
    if (link.state !== 'connecting' || !link.node) return;
    link.state = 'open';
    this.heartbeats.ping(link.node);
  }

  receive(link: Link, packet: Packet): void {
    const { header, body } = packet;
    if (link.state === 'closed') return;
    this.receivedCounts.set(body.type, (this.receivedCounts.get(body.type) ?? 0) + 1);
    if (link.node && !link.isInbound && !this.membership.identify(link.node, header)) return;
    const sender = this.#recognize(link, header);
    if (body.type === 'ping' || body.type === 'meet') this.membership.greeted(link, header, body.type === 'meet');
    if (sender) this.#obey(link, sender, packet);
    if (body.type === 'ping' || body.type === 'meet') this.heartbeats.send(link, 'pong');
  }

  /** Passes on what a client of this node has published: to all nodes, or to those of its shard. */
  publish(publication: Publication): void {
    const { shardMaster } = this.topology.myself;
    this.links.broadcast(
      publication,
      publication.type === 'publish' ? undefined : [shardMaster, ...shardMaster.replicas],
    );
  }

  /** Has this replica stand for election although its master has not failed. */
  failOver(master: ClusterNode, isForced: boolean): void {
    this.election.abandon();
    this.manualFailover.start(master, isForced);
    this.election.advance();
  }

  /** To be called every TICK_MS. */
  tick(): void {
    this.membership.tick();
    this.heartbeats.tick();
    this.failures.tick();
    this.manualFailover.tick();
    this.election.advance();
    this.#migration.tick(this.availability.isUp);
    this.#updateAvailability();
  }

  /** Draws the consequences of what has changed, and makes this node's promises durable. */
  settle(): void {
    const { topology } = this;
    if (this.#settledVersion !== topology.routingVersion) this.#updateAvailability();
    if (topology.hasUnsavedPromise) this.host.save();
    else if (topology.isUnsaved) this.host.saveSoon();
    topology.isUnsaved = topology.hasUnsavedPromise = false;
  }

  #updateAvailability(): void {
    const { availability, topology } = this;
    const wasUp = availability.isUp;
    availability.update();
    if (wasUp === availability.isUp && this.#settledVersion === topology.routingVersion) return;
    this.#settledVersion = topology.routingVersion;
    this.rerouted.emit();
  }

  /** The member that a packet is from. A stranger gets its pong, and is believed in nothing. */
  #recognize(link: Link, header: Header): ClusterNode | undefined {
    const { topology } = this;
    const sender = topology.find(header.senderId);
    if (!sender || sender.handshake || sender === topology.myself) return undefined;
    // A handshake sends one packet, so a second on its link shows that it is over.
    if (!link.node) this.links.attribute(link, sender);
    else if (link.isInbound) sender.mayNotKnowMe = false;
    sender.heardAtMs = this.host.nowMs();
    sender.replicationOffset = header.replicationOffset;
    sender.takesExtensions = header.takesExtensions;
    topology.witnessEpoch(header.currentEpoch);
    return sender;
  }

  #obey(link: Link, sender: ClusterNode, { header, body }: Packet): void {
    if (isPublication(body)) return this.host.dataset.deliver(body);
    this.manualFailover.hear(sender, header);
    if (isHeartbeat(body)) this.#hearHeartbeat(link, sender, header, body);
    else if (body.type === 'fail') this.failures.declared(sender, body.nodeId);
    else if (body.type === 'update') this.claims.update(body);
    else if (body.type === 'auth-req') this.#voting.requested(sender, header);
    else if (body.type === 'auth-ack') this.election.voteReceived(sender, header);
    else if (body.type === 'mfstart') this.manualFailover.requested(sender);
    this.election.advance();
  }

  #hearHeartbeat(link: Link, sender: ClusterNode, header: Header, { type, gossip, extensions }: Heartbeat): void {
    sender.neverFailsOver = (header.flags & NodeFlag.NO_FAILOVER) !== 0;
    if (link.isInbound && type !== 'pong') this.membership.relocate(sender, senderAddress(link, header));
    this.claims.hear(link, sender, header);
    if (!link.isInbound && type === 'pong') this.failures.answered(sender);
    this.#gossip.hear(sender, gossip);
    this.membership.readExtensions(sender, extensions);
  }
}
