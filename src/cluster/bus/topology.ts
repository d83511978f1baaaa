import type { ClusterNode, Health } from './node.ts';
import { SlotMap } from './slot-map.ts';

/** One node's picture of the cluster: what nodes.conf holds. */
export class Topology {
  readonly myself: ClusterNode;
  readonly nodes: ClusterNode[] = [];
  readonly slots: SlotMap;
  readonly suspects = new Set<ClusterNode>();
  /** The cluster's logical clock: the highest epoch that this node has heard of. */
  currentEpoch = 0n;
  lastVoteEpoch = 0n;
  /** Set by whoever changes what nodes.conf holds. */
  isUnsaved = false;
  /**
   * The change binds this node: it is to its vote, epoch, role or slots, or to the members that it would
   * turn to after a restart. From those it can hear everything else again.
   */
  hasUnsavedPromise = false;
  /** Rises whenever a slot's owner, a role or a node's health changes. */
  routingVersion = 0;
  readonly #byId = new Map<string, ClusterNode>();

  constructor(myself: ClusterNode) {
    this.myself = myself;
    this.slots = new SlotMap(myself, (node) => this.touch(node));
    this.add(myself);
  }

  /** How many masters make a majority. */
  get quorum(): number {
    return (this.slots.owners.size >> 1) + 1;
  }

  find(id: string): ClusterNode | undefined {
    return this.#byId.get(id);
  }

  add(node: ClusterNode): void {
    this.nodes.push(node);
    this.#byId.set(node.id, node);
    this.hasUnsavedPromise ||= !node.handshake;
  }

  rename(node: ClusterNode, id: string): void {
    this.#byId.delete(node.id);
    this.#byId.set(id, node);
    node.id = id;
    node.shardId = id;
    this.hasUnsavedPromise = true;
  }

  remove(node: ClusterNode): void {
    this.slots.transfer(node, undefined);
    this.slots.closeSlots(node);
    this.#leaveMaster(node);
    for (const replica of node.replicas) replica.master = undefined;
    for (const other of this.nodes) other.failureReports?.delete(node);
    this.suspects.delete(node);
    this.nodes.splice(this.nodes.indexOf(node), 1);
    this.#byId.delete(node.id);
    if (!node.handshake) this.touch(node);
  }

  makeMaster(node: ClusterNode): void {
    if (!node.isReplica) return;
    node.wantsReplica = node.master !== undefined;
    node.isReplica = false;
    this.#leaveMaster(node);
    this.touch(node);
  }

  /** A master that is not known yet leaves the replica without one. */
  makeReplica(node: ClusterNode, master: ClusterNode | undefined): void {
    if (node.isReplica && node.master === master) return;
    this.slots.transfer(node, undefined);
    this.#leaveMaster(node);
    node.isReplica = true;
    node.wantsReplica = false;
    node.master = master;
    this.touch(node);
    if (!master) return;
    // In the same order on every node, so that all give clients the same answer.
    master.replicas = [...master.replicas, node].sort((a, b) => (a.id < b.id ? -1 : 1));
    master.wantsReplica = true;
    node.shardId = master.shardId;
  }

  setShardId(master: ClusterNode, shardId: string): void {
    if (master.shardId === shardId) return;
    for (const node of [master, ...master.replicas]) node.shardId = shardId;
    this.isUnsaved = true;
  }

  setHealth(node: ClusterNode, health: Health): void {
    // A suspicion comes and goes too quickly to be worth a write.
    this.isUnsaved ||= health === 'failed' || node.health === 'failed';
    this.routingVersion++;
    node.health = health;
    if (health === 'suspected') this.suspects.add(node);
    else this.suspects.delete(node);
  }

  setConfigEpoch(node: ClusterNode, epoch: bigint): void {
    node.configEpoch = epoch;
    this.touch(node);
    this.witnessEpoch(epoch);
  }

  witnessEpoch(epoch: bigint): void {
    if (epoch <= this.currentEpoch) return;
    this.currentEpoch = epoch;
    this.isUnsaved = true;
  }

  /** Notes a change to what a node serves. */
  touch(node: ClusterNode): void {
    this.isUnsaved = true;
    this.hasUnsavedPromise ||= node === this.myself;
    this.routingVersion++;
  }

  #leaveMaster(node: ClusterNode): void {
    const { master } = node;
    if (!master) return;
    master.replicas = master.replicas.filter((replica) => replica !== node);
    master.wantsReplica &&= master.replicas.length > 0;
    node.master = undefined;
  }
}
