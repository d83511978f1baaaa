import type { Destination, Link, LinkListener } from '../../src/engine/host.ts';
import type { Random } from '../../src/structures/random.ts';
import { SimulatedSocket, type SocketOwner } from './socket.ts';
import type { VirtualTime } from './virtual-time.ts';

/** Takes a new connection, and returns who hears of it. */
export type Acceptor = (socket: SimulatedSocket) => LinkListener;

/** TCP between hosts. It never loses or reorders bytes: a lost packet shows as a stall, or in the end a reset. */
export class Network {
  /** Each packet takes between a fifth of this and all of it. */
  maxDelayMs = 1;
  /** The share of packets that are lost, and sent again after `retransmitMs`. */
  lossRate = 0;
  retransmitMs = 50;
  /** How many bytes may be under way before a writer sees them as unsent. */
  windowBytes = 64 * 1024;
  /** Host names, and their addresses. */
  readonly names = new Map<string, string>();
  readonly sockets = new Set<SimulatedSocket>();
  readonly time: VirtualTime;
  readonly random: Random;
  readonly #listeners = new Map<string, { owner: SocketOwner; accept: Acceptor }>();
  readonly #cuts = new Set<string>();
  #waitingForRoute: (() => void)[] = [];
  #lastPort = 40_000;

  constructor(time: VirtualTime, random: Random) {
    this.time = time;
    this.random = random;
  }

  listen(owner: SocketOwner, port: number, accept: Acceptor): void {
    this.#listeners.set(`${owner.host}:${port}`, { owner, accept });
  }

  /** Closes all that a process has open, as the kernel does when it dies. */
  release(owner: SocketOwner): void {
    for (const [address, listener] of this.#listeners) if (listener.owner === owner) this.#listeners.delete(address);
    for (const socket of this.sockets) if (socket.owner === owner) socket.destroy();
  }

  connect(owner: SocketOwner, { host: name, port }: Destination, listener: LinkListener): Link {
    const host = this.names.get(name) ?? name;
    const near = new SimulatedSocket(this, owner, ++this.#lastPort, host, port);
    near.listener = listener;
    this.#roundTrip(owner.host, host, () => {
      const target = this.#listeners.get(`${host}:${port}`);
      if (!target) return near.fail('Connection refused');
      if (near.isClosed) return;
      const far = new SimulatedSocket(this, target.owner, port, owner.host, near.localPort);
      far.join(near, () => {
        far.listener = target.accept(far);
      });
      near.join(far, () => listener.connected?.());
    });
    return near;
  }

  /** Drops every packet from one host to another, but not those that go the other way. */
  cut(from: string, to: string): void {
    if (from !== to) this.#cuts.add(`${from}>${to}`);
  }

  /** Mends one cut, or all. */
  heal(from?: string, to?: string): void {
    if (from === undefined) this.#cuts.clear();
    else this.#cuts.delete(`${from}>${to}`);
    const waiting = this.#waitingForRoute;
    this.#waitingForRoute = [];
    for (const retry of waiting) retry();
  }

  /** Has a packet travel, for as long as that takes. */
  carry(from: string, to: string, arrive: () => void): void {
    const isLost = this.lossRate > 0 && this.random.fraction() < this.lossRate;
    const delayMs = this.maxDelayMs * (0.2 + 0.8 * this.random.fraction()) + (isLost ? this.retransmitMs : 0);
    this.time.after(delayMs, () => {
      if (this.#cuts.size === 0 || !this.#cuts.has(`${from}>${to}`)) arrive();
      else this.#waitingForRoute.push(() => this.carry(from, to, arrive));
    });
  }

  #roundTrip(from: string, to: string, done: () => void): void {
    this.carry(from, to, () => this.carry(to, from, done));
  }
}
