import { tlsCluster } from '../../engine/config/peer-settings.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Dialer, LinkListener, Link as Socket } from '../../engine/host.ts';
import type { Bus } from '../bus/bus.ts';
import { Link } from '../bus/links.ts';
import { type Address, isPublication, PACKET_TYPES, type Packet } from '../bus/packet.ts';
import { BusSocket } from './bus-socket.ts';
import { decodePacket, MalformedPacket } from './decode.ts';

export type BusNetworkParts = Pick<Engine, 'config' | 'connections' | 'dispatcher' | 'log' | 'timer'>;

/** The protocol bears the loss of any packet, so those beyond this many are dropped. */
const MAX_WAITING_PACKETS = 10_000;
/** A stranger is sent only pongs, so one that leaves this much unread is no node. */
const MAX_UNSENT_TO_STRANGER_BYTES = 8 * 2 ** 20;

/** Joins the bus to sockets: bytes become packets, and packets leave once what they tell of is on disk. */
export class BusNetwork {
  readonly sockets = new Set<BusSocket>();
  /** The number of a packet type to ignore, for tests. */
  droppedType = -1;
  readonly #parts: BusNetworkParts;
  readonly #dialer: Dialer;
  readonly #bus: () => Bus;
  readonly #unflushed = new Set<BusSocket>();
  /** Packets that came before the start or during a hold, when they may not change the data. */
  #waiting: [Link, Packet][] = [];
  #hasStarted = false;

  constructor(parts: BusNetworkParts, dialer: Dialer, bus: () => Bus) {
    this.#parts = parts;
    this.#dialer = dialer;
    this.#bus = bus;
  }

  start(): void {
    const { connections, dispatcher, timer } = this.#parts;
    this.#hasStarted = true;
    connections.sendQueue.beforeSend.listen(this.#flush);
    dispatcher.reopened.listen(() => this.#waiting.length > 0 && timer.soon(this.#catchUp));
    this.#catchUp();
  }

  dial({ ip, busPort }: Address, link: Link): BusSocket {
    const destination = { host: ip, port: busPort, isTls: this.#parts.config.of(tlsCluster).value };
    return this.#adopt(this.#dialer.connect(destination, this.#listenerFor(link)));
  }

  accept(socket: Socket): LinkListener {
    return this.#listenerFor(new Link(true, this.#bus().host.nowMs(), () => this.#adopt(socket)));
  }

  #adopt(socket: Socket): BusSocket {
    const adopted = new BusSocket(socket, this.#queued, this.#closed);
    this.sockets.add(adopted);
    return adopted;
  }

  readonly #queued = (socket: BusSocket): void => {
    this.#unflushed.add(socket);
    this.#parts.connections.sendQueue.schedule();
  };

  readonly #closed = (socket: BusSocket): void => {
    this.sockets.delete(socket);
    this.#unflushed.delete(socket);
  };

  #listenerFor(link: Link): LinkListener {
    return {
      connected: () => this.#bus().connected(link),
      data: (bytes) => this.#read(link, bytes),
      closed: () => this.#bus().links.close(link),
    };
  }

  #read(link: Link, bytes: Uint8Array): void {
    const { framer, isTls, remoteIp } = link.wire as BusSocket;
    framer.add(bytes);
    try {
      for (let frame = framer.next(); frame && link.state !== 'closed'; frame = framer.next()) {
        const packet = decodePacket(frame, isTls);
        if (packet && packet.body.type !== PACKET_TYPES[this.droppedType]) this.#take(link, packet);
      }
    } catch (error) {
      if (!(error instanceof MalformedPacket)) throw error;
      this.#parts.log('warning', `Bad packet from ${remoteIp} on the cluster bus: ${error.message}. Closing its link.`);
      this.#bus().links.close(link);
    }
    if (!link.node && link.wire.unsentBytes > MAX_UNSENT_TO_STRANGER_BYTES) this.#bus().links.close(link);
    this.#parts.connections.sendQueue.schedule();
  }

  #take(link: Link, packet: Packet): void {
    const { dispatcher } = this.#parts;
    const isFree = this.#hasStarted && !dispatcher.isHeld && this.#waiting.length === 0;
    if (isFree || isPublication(packet.body)) this.#bus().receive(link, packet);
    // A node that runs a slow script still answers its clients, and is not to be failed over either.
    else if (dispatcher.busyError && packet.body.type === 'ping') this.#bus().heartbeats.send(link, 'pong');
    else if (this.#waiting.length < MAX_WAITING_PACKETS) this.#waiting.push([link, packet]);
  }

  readonly #catchUp = (): void => {
    if (this.#parts.dispatcher.isHeld) return;
    const waiting = this.#waiting;
    this.#waiting = [];
    for (const [link, packet] of waiting) this.#bus().receive(link, packet);
    this.#parts.connections.sendQueue.schedule();
  };

  readonly #flush = (): void => {
    this.#bus().settle();
    if (this.#unflushed.size === 0) return;
    for (const socket of this.#unflushed) socket.flush();
    this.#unflushed.clear();
  };
}
