import type { Link as Socket } from '../../engine/host.ts';
import { concatBytes } from '../../protocol/bytes.ts';
import { hostOf } from '../../protocol/ip-address.ts';
import type { Wire } from '../bus/host.ts';
import type { Packet } from '../bus/packet.ts';
import { encodePacket } from './encode.ts';
import { Framer } from './framer.ts';

/** Packets up to this size are joined, so that a pipeline of PUBLISH costs one write. */
const JOINED_BYTES = 1024 * 1024;

/** A link's bytes. What is sent waits here until the turn of the loop ends. */
export class BusSocket implements Wire {
  readonly framer = new Framer();
  readonly socket: Socket;
  readonly #onQueued: (socket: BusSocket) => void;
  readonly #onClosed: (socket: BusSocket) => void;
  #queue: Uint8Array[] = [];
  #queuedBytes = 0;

  constructor(socket: Socket, onQueued: (socket: BusSocket) => void, onClosed: (socket: BusSocket) => void) {
    this.socket = socket;
    this.#onQueued = onQueued;
    this.#onClosed = onClosed;
  }

  get isTls(): boolean {
    return this.socket.kind === 'tls';
  }

  get localIp(): string {
    return this.socket.localHost;
  }

  get remoteIp(): string {
    return hostOf(this.socket.remoteAddress);
  }

  get unsentBytes(): number {
    return this.#queuedBytes + this.socket.unsentBytes;
  }

  send(packet: Packet): void {
    const bytes = encodePacket(packet, this.isTls);
    this.#queue.push(bytes);
    this.#queuedBytes += bytes.length;
    this.#onQueued(this);
  }

  flush(): void {
    const isJoined = this.#queue.length > 1 && this.#queuedBytes <= JOINED_BYTES;
    for (const bytes of isJoined ? [concatBytes(this.#queue)] : this.#queue) this.socket.write(bytes, bytes.length);
    this.#queue = [];
    this.#queuedBytes = 0;
  }

  close(): void {
    this.socket.destroy();
    this.#onClosed(this);
  }
}
