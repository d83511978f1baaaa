import { countSlots, SLOT_COUNT, type SlotRange, slotsIn, toRanges } from '../../protocol/slots.ts';
import type { BusCore } from './core.ts';
import type { Link } from './links.ts';
import type { ClusterNode } from './node.ts';
import { type Header, NodeFlag, type SlotUpdate } from './packet.ts';
import type { Roles } from './roles.ts';

/** Settles who owns what: of two claims to a slot, the one with the higher config epoch wins. */
export class SlotClaims {
  readonly #core: BusCore;
  readonly #roles: Roles;

  constructor(core: BusCore, roles: Roles) {
    this.#core = core;
    this.#roles = roles;
  }

  /** Takes in the role and the slots that a heartbeat gives for its sender. */
  hear(link: Link, sender: ClusterNode, header: Header): void {
    const { topology } = this.#core;
    if (header.flags & NodeFlag.REPLICA) {
      this.#hearReplica(sender, header);
    } else if (!this.#isOvertaken(sender, header)) {
      this.#claim(sender, header.configEpoch, header.slots);
      this.#resolveCollision(sender, header.configEpoch);
    }
    this.#leaveReplica();
    if (!topology.slots.ownsExactly(sender.shardMaster, header.slots)) this.#correct(link, sender, header);
  }

  /** Another node has found this one's picture out of date. */
  update({ nodeId, configEpoch, slots }: SlotUpdate): void {
    const { topology } = this.#core;
    const node = topology.find(nodeId);
    if (node && node !== topology.myself && !node.handshake && node.configEpoch < configEpoch)
      this.#claim(node, configEpoch, slots);
  }

  /** Ends a migration. The node that has imported the slot claims it with an epoch that beats the old owner's. */
  handOver(slot: number, owner: ClusterNode): void {
    const { host, topology, heartbeats } = this.#core;
    const { myself, slots } = topology;
    const wasMine = slots.ownerOf(slot) === myself;
    slots.assign(slot, owner);
    if (wasMine && myself.slotCount === 0 && host.settings.allowsReplicaMigration) {
      this.#joinShardOf(owner);
    } else if (owner === myself && slots.importingFrom.delete(slot)) {
      this.bumpEpoch();
      heartbeats.announce();
    }
  }

  /** Gives this node the highest config epoch without an election, and returns false if it had that already. */
  bumpEpoch(): boolean {
    const { host, topology, heartbeats } = this.#core;
    const { myself, currentEpoch } = topology;
    if (myself.configEpoch !== 0n && myself.configEpoch === currentEpoch) return false;
    topology.setConfigEpoch(myself, currentEpoch + 1n);
    heartbeats.announceSoon();
    host.log('notice', `New configEpoch set to ${myself.configEpoch}`);
    return true;
  }

  /** Two links join each pair of nodes, so a packet from before a node's latest epoch can arrive after it. */
  #isOvertaken(sender: ClusterNode, { configEpoch }: Header): boolean {
    return sender.isVoter && configEpoch < sender.configEpoch;
  }

  #hearReplica(sender: ClusterNode, header: Header): void {
    const { topology } = this.#core;
    const master = header.masterId === undefined ? undefined : topology.find(header.masterId);
    if (master === sender || master?.handshake) return;
    if (master && sender.isVoter && master.shardId === sender.shardId) {
      if (this.#isOvertaken(sender, header)) return;
      // The loser of a failover may be heard before the winner, and its slots must not go unserved meanwhile.
      if (master !== topology.myself && header.configEpoch > master.configEpoch)
        this.#claim(master, header.configEpoch, header.slots);
    }
    topology.makeReplica(sender, master);
  }

  #claim(claimant: ClusterNode, epoch: bigint, ranges: readonly SlotRange[]): void {
    const { host, topology } = this.#core;
    const { slots, myself } = topology;
    topology.makeMaster(claimant);
    if (epoch > claimant.configEpoch) topology.setConfigEpoch(claimant, epoch);
    if (slots.disowned.size === 0 && slots.ownsExactly(claimant, ranges)) return;

    const { shardMaster } = myself;
    const lost: number[] = [];
    let heldCount = 0;
    for (const [first, last] of ranges) {
      for (let slot = first; slot <= last; slot++) {
        const owner = slots.ownerOf(slot);
        if (owner !== claimant && !slots.yieldsTo(slot, epoch)) continue;
        if (owner === shardMaster && owner !== claimant) lost.push(slot);
        slots.assign(slot, claimant);
        heldCount++;
      }
    }
    if (heldCount < claimant.slotCount) this.#markDisowned(claimant, ranges);
    if (lost.length === 0) return;

    const isFailover = lost.length === countSlots(ranges);
    if (shardMaster.slotCount === 0 && (isFailover || host.settings.allowsReplicaMigration)) {
      this.#joinShardOf(claimant);
    } else if (shardMaster === myself) {
      for (const slot of lost) host.dataset.dropSlot(slot);
    }
  }

  #joinShardOf(master: ClusterNode): void {
    this.#core.host.log('notice', `Configuration change detected. Reconfiguring myself as a replica of ${master}`);
    this.#roles.follow(master);
  }

  #markDisowned(owner: ClusterNode, claimed: readonly SlotRange[]): void {
    const { slots } = this.#core.topology;
    const isClaimed = new Uint8Array(SLOT_COUNT);
    for (const [first, last] of claimed) isClaimed.fill(1, first, last + 1);
    for (const slot of slotsIn(slots.rangesOf(owner))) if (!isClaimed[slot]) slots.disowned.add(slot);
  }

  /** Replicas have no replicas in a cluster, so one whose master has become a replica moves up. */
  #leaveReplica(): void {
    const { host, topology } = this.#core;
    const grandmaster = topology.myself.master?.master;
    if (!grandmaster || grandmaster === topology.myself || grandmaster.isReplica) return;
    host.log('notice', `I'm a sub-replica! Reconfiguring myself as a replica of grandmaster ${grandmaster}`);
    this.#roles.follow(grandmaster);
  }

  /** Tells a node that claims a slot with an old epoch who has it now, in case the owner cannot reach it. */
  #correct(link: Link, sender: ClusterNode, header: Header): void {
    const { topology, links } = this.#core;
    const { slots } = topology;
    for (const slot of slotsIn(header.slots)) {
      const owner = slots.ownerOf(slot);
      if (!owner || owner === sender || owner.configEpoch <= header.configEpoch || slots.disowned.has(slot)) continue;
      const claimed = toRanges(slotsIn(slots.rangesOf(owner)).filter((each) => !slots.disowned.has(each)));
      links.send(link, { type: 'update', nodeId: owner.id, configEpoch: owner.configEpoch, slots: claimed });
      return;
    }
  }

  /** Of two masters with one epoch, the one with the lower ID moves on, so that all end up different. */
  #resolveCollision(sender: ClusterNode, epoch: bigint): void {
    const { host, topology } = this.#core;
    const { myself } = topology;
    if (myself.isReplica || epoch !== myself.configEpoch || sender.id <= myself.id) return;
    topology.setConfigEpoch(myself, topology.currentEpoch + 1n);
    host.log('verbose', `WARNING: configEpoch collision with node ${sender}. configEpoch set to ${myself.configEpoch}`);
  }
}
