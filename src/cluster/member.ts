import { tlsCluster } from '../engine/config/peer-settings.ts';
import type { Engine } from '../engine/engine.ts';
import type { Services } from '../engine/host.ts';
import type { Keyspace } from '../keyspace/keyspace.ts';
import type { Disk } from '../persistence/disk.ts';
import { toHex } from '../protocol/bytes.ts';
import { SLOT_COUNT, slotsIn } from '../protocol/slots.ts';
import type { Replication } from '../replication/feature.ts';
import { Bus, TICK_MS } from './bus/bus.ts';
import type { BusHost } from './bus/host.ts';
import { ClusterNode, NO_ADDRESS } from './bus/node.ts';
import { Topology } from './bus/topology.ts';
import { NodesFile } from './nodes-file.ts';
import { busPortOf, busSettingsOf, describeMyself } from './own-settings.ts';
import { ClientModes } from './routing/client-modes.ts';
import { Endpoints } from './routing/endpoints.ts';
import type { KeySlots } from './routing/key-slots.ts';
import { Router } from './routing/router.ts';
import { dropShardSubscribers, redirectBlockedClients } from './routing/stranded-clients.ts';
import { ServedDataset } from './served-dataset.ts';
import { busPort } from './settings.ts';
import { SlotStats } from './statistics/slot-stats.ts';
import { BusNetwork } from './wire/bus-network.ts';
import { ID_BYTES } from './wire/layout.ts';

export interface MemberParts {
  readonly services: Services;
  readonly replication: Replication;
  readonly disk: Disk | undefined;
  readonly keySlots: KeySlots;
}

/** A tick of the engine that comes a little early must not be skipped. */
const TICK_PERIOD_MS = 0.9 * TICK_MS;

/** A server as a node of a cluster: its bus, joined to its engine. */
export class Member {
  readonly bus: Bus;
  readonly network: BusNetwork;
  readonly clientModes = new ClientModes();
  readonly endpoints: Endpoints;
  readonly keyspace: Keyspace;
  readonly slotStats: SlotStats;

  constructor(engine: Engine, parts: MemberParts) {
    const { config, lifecycle, log } = engine;
    const file = new NodesFile(engine, parts.disk);
    this.keyspace = engine.keyspace;
    this.endpoints = new Endpoints(config);
    this.network = new BusNetwork(engine, parts.services.dialer, () => this.bus);
    const host = this.#createHost(engine, parts, file);
    const saved = file.read(host.nowMs());
    this.bus = new Bus(host, saved ?? newTopology(host));
    this.slotStats = new SlotStats(engine, this.bus, parts.replication);
    const { myself } = this.bus.topology;
    log('notice', `${saved ? 'Node configuration loaded' : 'No cluster configuration found'}, I'm ${myself.id}`);
    // Loading must know the role: a replica keeps its expired keys.
    if (myself.master && !myself.master.isLost) host.dataset.follow(myself.master.address, false);

    engine.peerPorts.push({
      setting: config.of(busPort),
      port: () => busPortOf(config),
      isTls: () => config.of(tlsCluster).value,
      accept: (socket) => this.network.accept(socket),
    });
    this.#route(engine, parts.keySlots);
    lifecycle.startUpSteps.unshift(() => this.#start(engine, file, parts.replication));
    lifecycle.startUpSteps.push(async () => this.#accountForLoadedKeys());
  }

  /** This node's slots, or its master's. */
  get servedSlots(): number[] {
    const { myself, slots } = this.bus.topology;
    return slotsIn(slots.rangesOf(myself.master ?? myself));
  }

  #createHost(engine: Engine, { services, replication }: MemberParts, file: NodesFile): BusHost {
    const { clock, config, keyspace, log, timer } = engine;
    const timerStartMs = clock.nowMs() - timer.nowMs();
    return {
      settings: busSettingsOf(config),
      dataset: new ServedDataset(engine, replication),
      random: keyspace.gate.store.random,
      log,
      nowMs: () => Math.floor(timerStartMs + timer.nowMs()),
      newId: () => toHex(services.randomBytes(ID_BYTES / 2)),
      dial: (address, link) => this.network.dial(address, link),
      save: () => file.write(this.bus.topology),
      saveSoon: () => file.writeSoon(this.bus.topology),
    };
  }

  #route(engine: Engine, keySlots: KeySlots): void {
    const { clientList, connections, dispatcher, guards, pubsub } = engine;
    const { bus, clientModes } = this;
    guards.toggle('slot', new Router(engine, this, keySlots).guard, true);
    engine.identity.holdsAllOf = (slot) => {
      const { myself, slots } = bus.topology;
      return slots.isWhollyWith(myself.master ?? myself, slot);
    };
    dispatcher.settled.listen(keySlots.forget);
    bus.rerouted.listen(() => {
      redirectBlockedClients(engine, this);
      dropShardSubscribers(engine, bus);
    });
    pubsub.relay = (kind, channel, message) =>
      bus.publish({
        type: kind === 'shard' ? 'publishshard' : 'publish',
        channel: channel.toBuffer(),
        message: message.toBuffer(),
      });
    clientList.addFlags((client) => (clientModes.replicaReaders.has(client) ? 'r' : ''));
    connections.clientReset.listen((client) => clientModes.reset(client));
  }

  async #start({ background, config, lifecycle }: Engine, file: NodesFile, { role }: Replication): Promise<void> {
    await file.claim();
    describeMyself(config, this.bus, role);
    this.bus.settle();
    this.network.start();
    lifecycle.shutdownSteps.push(() => file.flush(this.bus.topology));
    background.every(TICK_PERIOD_MS, () => this.bus.tick());
  }

  /** Keys that were loaded into a slot of nobody's make it this node's, and into another's open it for import. */
  #accountForLoadedKeys(): void {
    const { host, topology } = this.bus;
    const { myself, slots } = topology;
    const { keys } = this.keyspace.databases[0];
    if (myself.isReplica || keys.size === 0) return;
    for (let slot = 0; slot < SLOT_COUNT; slot++) {
      const owner = slots.ownerOf(slot);
      if (keys.sizeOfSlot(slot) === 0 || owner === myself || slots.importingFrom.has(slot)) continue;
      const remedy = owner
        ? 'assigned to another node. Setting it to importing state'
        : 'unassigned. Taking responsibility for it';
      host.log('notice', `I have keys for slot ${slot}, but the slot is ${remedy}.`);
      if (owner) slots.importingFrom.set(slot, owner);
      else slots.assign(slot, myself);
      topology.touch(myself);
    }
    this.bus.settle();
  }
}

function newTopology(host: BusHost): Topology {
  const myself = new ClusterNode(host.newId(), NO_ADDRESS);
  myself.shardId = host.newId();
  return new Topology(myself);
}
