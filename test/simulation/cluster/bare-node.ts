import { Bus, TICK_MS } from '../../../src/cluster/bus/bus.ts';
import { type BusHost, BusSettings } from '../../../src/cluster/bus/host.ts';
import type { Link } from '../../../src/cluster/bus/links.ts';
import { ClusterNode } from '../../../src/cluster/bus/node.ts';
import type { Address, Packet } from '../../../src/cluster/bus/packet.ts';
import { Topology } from '../../../src/cluster/bus/topology.ts';
import { formatNodesConf, parseNodesConf } from '../../../src/cluster/nodes-conf.ts';
import type { LogLevel } from '../../../src/engine/host.ts';
import type { Random } from '../../../src/structures/random.ts';
import type { Simulation } from '../simulation.ts';
import type { BareCluster } from './bare-cluster.ts';
import { BareDataset } from './bare-dataset.ts';
import { BareWire } from './bare-wire.ts';

const SLOWEST_SAVE_MS = 1000;
const START_OF_TIME_MS = Date.UTC(2030, 0, 1);

/** A node that is only the bus's state machine and its nodes.conf, so that a thousand fit in one process. */
export class BareNode implements BusHost {
  readonly name: string;
  readonly ip: string;
  readonly cluster: BareCluster;
  readonly simulation: Simulation;
  readonly random: Random;
  readonly settings = new BusSettings();
  readonly wires = new Set<BareWire>();
  dataset = new BareDataset(this);
  bus: Bus;
  isUp = true;
  #nodesConf = '';
  /** The run of the node whose background save is under way. */
  #savingBus: Bus | undefined;
  /** While it is paused, what it has yet to notice. */
  #backlog: (() => void)[] | undefined;

  constructor(cluster: BareCluster, index: number) {
    this.name = `node${index}`;
    this.ip = `127.1.${index >> 8}.${index & 255}`;
    this.cluster = cluster;
    this.simulation = cluster.simulation;
    this.random = cluster.simulation.random;
    this.settings.nodeTimeoutMs = cluster.options.nodeTimeoutMs;
    this.bus = new Bus(this, new Topology(new ClusterNode(this.newId(), this.address)));
    this.save();
    this.#tickAfter(this.random.fraction() * TICK_MS);
  }

  get address(): Address {
    return { ip: this.ip, tcpPort: 6379, tlsPort: 0, busPort: 16_379 };
  }

  get myself(): ClusterNode {
    return this.bus.topology.myself;
  }

  get isRunning(): boolean {
    return this.isUp && !this.#backlog;
  }

  readonly log = (level: LogLevel, message: string): void => {
    if (level === 'notice' || level === 'warning') this.simulation.note(`${this.name}: ${message}`);
  };

  nowMs(): number {
    return START_OF_TIME_MS + Math.floor(this.simulation.time.nowMs);
  }

  newId(): string {
    return Buffer.from(Int32Array.from({ length: 5 }, () => this.random.int32()).buffer).toString('hex');
  }

  dial({ ip }: Address, link: Link): BareWire {
    return new BareWire(this, this.cluster.byIp.get(ip) as BareNode, link).connect();
  }

  save(): void {
    if (this.cluster.options.isDurable) this.#nodesConf = formatNodesConf(this.bus.topology);
  }

  saveSoon(): void {
    const { bus } = this;
    if (this.#savingBus === bus) return;
    this.#savingBus = bus;
    this.simulation.time.after(this.random.below(SLOWEST_SAVE_MS), () => {
      if (this.#savingBus === bus) this.#savingBus = undefined;
      if (this.isUp && this.bus === bus) this.save();
    });
  }

  sent(packet: Packet): void {
    this.cluster.packetSent.emit(packet);
  }

  /** Runs a step of the state machine: at once, after its pause, or never if the node is down. */
  run(step: () => void): void {
    if (this.#backlog) return void this.#backlog.push(step);
    if (!this.isUp) return;
    step();
    this.bus.settle();
    this.cluster.stepped.emit(this);
  }

  pause(): void {
    if (this.isUp) this.#backlog ??= [];
  }

  resume(): void {
    const backlog = this.#backlog ?? [];
    this.#backlog = undefined;
    for (const step of backlog) this.run(step);
  }

  crash(): void {
    this.isUp = false;
    this.#backlog = undefined;
    for (const wire of this.wires) wire.close();
  }

  /** Starts again from its nodes.conf, unless it runs. */
  start(): void {
    if (this.isUp) return;
    this.isUp = true;
    this.dataset = new BareDataset(this);
    this.bus = new Bus(this, parseNodesConf(this.#nodesConf, false, this.nowMs()) as Topology);
    if (this.myself.master) this.dataset.follow(this.myself.master.address, false);
  }

  #tickAfter(delayMs: number): void {
    this.simulation.time.after(delayMs, () => {
      this.#tickAfter(TICK_MS);
      if (!this.isRunning) return;
      this.dataset.tick();
      this.run(() => this.bus.tick());
    });
  }
}
