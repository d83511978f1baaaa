import type { Wire } from '../../../src/cluster/bus/host.ts';
import { Link } from '../../../src/cluster/bus/links.ts';
import type { Packet } from '../../../src/cluster/bus/packet.ts';
import type { BareNode } from './bare-node.ts';

/** One end of a connection between bare nodes. Like TCP it keeps order, but it carries packets and not their bytes. */
export class BareWire implements Wire {
  readonly unsentBytes = 0;
  readonly #node: BareNode;
  readonly #remote: BareNode;
  readonly #link: Link;
  #peer: BareWire | undefined;
  /** What has yet to arrive. Its first part is travelling. */
  #queue: (Packet | 'end')[] | undefined;
  #isClosed = false;

  constructor(node: BareNode, remote: BareNode, link: Link) {
    this.#node = node;
    this.#remote = remote;
    this.#link = link;
    node.wires.add(this);
  }

  get localIp(): string {
    return this.#node.ip;
  }

  get remoteIp(): string {
    return this.#remote.ip;
  }

  connect(): this {
    const { network } = this.#node.simulation;
    network.carry(this.localIp, this.remoteIp, () => network.carry(this.remoteIp, this.localIp, () => this.#open()));
    return this;
  }

  send(packet: Packet): void {
    this.#node.sent(packet);
    this.#enqueue(packet);
  }

  close(): void {
    if (!this.#isClosed) this.#enqueue('end');
    this.#isClosed = true;
    this.#node.wires.delete(this);
  }

  /** The node learns that the connection is gone. */
  fail(): void {
    this.#tell(() => this.#node.bus.links.close(this.#link));
  }

  #open(): void {
    const remote = this.#remote;
    if (this.#isClosed) return;
    if (!remote.isUp) return this.fail();
    const far = new Link(true, remote.nowMs(), (link) => new BareWire(remote, this.#node, link)).wire as BareWire;
    far.#peer = this;
    this.#peer = far;
    this.#travel();
    this.#tell(() => this.#node.bus.connected(this.#link));
  }

  #enqueue(item: Packet | 'end'): void {
    if (this.#queue) return void this.#queue.push(item);
    this.#queue = [item];
    this.#travel();
  }

  #travel(): void {
    const [peer, queue] = [this.#peer, this.#queue];
    if (!peer || !queue) return;
    const count = queue.length;
    this.#node.simulation.network.carry(this.localIp, this.remoteIp, () => {
      for (const item of queue.splice(0, count)) {
        if (item === 'end') peer.fail();
        else peer.#tell(() => peer.#node.bus.receive(peer.#link, item));
      }
      if (queue.length > 0) this.#travel();
      else this.#queue = undefined;
    });
  }

  #tell(event: () => void): void {
    if (!this.#isClosed) this.#node.run(event);
  }
}
