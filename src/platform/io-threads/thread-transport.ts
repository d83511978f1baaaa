import type { Transport } from '../../engine/host.ts';
import { Block, EMPTY_BLOCK } from '../../protocol/block.ts';
import type { Receiver } from '../client-sockets.ts';
import { worthKeeping } from '../socket-transport.ts';
import { type Link, MAX_PAYLOAD_BYTES } from './link.ts';
import { BYTES, CLOSE, END, type SocketIdentity } from './messages.ts';

/** What the transports of one thread share. */
export interface Outlet {
  /** From 1. */
  readonly threadNumber: number;
  readonly link: Link;
  /** Those that wait for room in the link, in the order of their turns. */
  readonly waiting: Set<ThreadTransport>;
  countWrite(): void;
}

/**
 * The command thread's end of a socket that an I/O thread owns. The ring counts as part of the system's buffer.
 * Output stays here while the ring or the socket is full, so one slow reader holds up nobody else.
 */
export class ThreadTransport implements Transport {
  readonly kind: Transport['kind'];
  readonly remoteAddress: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly fd: number;
  readonly ioThread: number;
  unsentBytes = 0;
  readonly receiver: Receiver;
  readonly #socket: number;
  readonly #outlet: Outlet;
  /** Output that has yet to enter the ring, from byte `#queueAt` of block `#queueHead` on. */
  #queue: Block[] = [];
  #queueHead = 0;
  #queueAt = 0;
  /** What the thread holds because the socket is full. */
  #backlogBytes = 0;
  /** The engine writes from the same buffer time and again. */
  #lastSource = EMPTY_BLOCK;
  #state: 'open' | 'ending' | 'closed' = 'open';

  constructor(socket: number, identity: SocketIdentity, outlet: Outlet, accept: (transport: Transport) => Receiver) {
    this.kind = identity.kind;
    this.remoteAddress = identity.remoteAddress;
    this.localAddress = identity.localAddress;
    this.isLocal = identity.isLocal;
    this.fd = identity.fd;
    this.ioThread = outlet.threadNumber;
    this.#socket = socket;
    this.#outlet = outlet;
    this.receiver = accept(this);
  }

  write(bytes: Buffer, length: number): boolean {
    if (this.#state !== 'open') return false;
    const { link, waiting } = this.#outlet;
    this.#outlet.countWrite();
    let at = 0;
    while (at < length && this.unsentBytes === 0 && link.hasRoom()) {
      const end = Math.min(length, at + MAX_PAYLOAD_BYTES);
      link.send(BYTES, this.#socket, this.#blockOf(bytes), at, end);
      at = end;
    }
    if (at === length) return false;
    const rest = bytes.subarray(at, length);
    const keepsBuffer = worthKeeping(rest, bytes);
    this.#queue.push(new Block(keepsBuffer ? rest : Buffer.from(rest)));
    this.unsentBytes += rest.length;
    if (this.#backlogBytes === 0) waiting.add(this);
    return keepsBuffer;
  }

  end(): void {
    if (this.#state !== 'open') return;
    this.#state = 'ending';
    if (this.#queue.length === 0) this.#outlet.link.send(END, this.#socket);
  }

  destroy(): void {
    if (this.#state === 'closed') return;
    this.discard();
    this.#outlet.link.send(CLOSE, this.#socket);
  }

  /** Drops what is unsent, and sends no more. */
  discard(): void {
    this.#state = 'closed';
    this.#queue = [];
    this.#backlogBytes = 0;
    this.unsentBytes = 0;
    this.#outlet.waiting.delete(this);
  }

  /** Takes the thread's word on what the socket has not accepted. */
  setBacklog(bytes: number): void {
    if (this.#state === 'closed') return;
    this.unsentBytes += bytes - this.#backlogBytes;
    this.#backlogBytes = bytes;
    this.#awaitTurn();
  }

  /** Sends one message's worth of the queue. */
  takeTurn(): void {
    const { link } = this.#outlet;
    for (let budget = MAX_PAYLOAD_BYTES; budget > 0 && this.#queue.length > 0 && link.hasRoom(); ) {
      const block = this.#queue[this.#queueHead];
      const length = Math.min(budget, block.bytes.length - this.#queueAt);
      link.send(BYTES, this.#socket, block, this.#queueAt, this.#queueAt + length);
      budget -= length;
      this.unsentBytes -= length;
      this.#queueAt += length;
      if (this.#queueAt === block.bytes.length) this.#dropHead();
    }
    if (this.#state === 'ending' && this.#queue.length === 0) link.send(END, this.#socket);
    this.#awaitTurn();
  }

  #awaitTurn(): void {
    const { waiting } = this.#outlet;
    waiting.delete(this);
    if (this.unsentBytes === 0) this.receiver.drained();
    else if (this.#backlogBytes === 0) waiting.add(this);
  }

  #dropHead(): void {
    this.#queue[this.#queueHead++] = EMPTY_BLOCK;
    this.#queueAt = 0;
    if (this.#queueHead * 2 < this.#queue.length) return;
    this.#queue = this.#queue.slice(this.#queueHead);
    this.#queueHead = 0;
  }

  #blockOf(bytes: Buffer): Block {
    if (bytes === this.#lastSource.bytes) return this.#lastSource;
    const block = new Block(bytes);
    // Remembering a large buffer would keep it alive after the engine has given it up.
    if (bytes.length <= MAX_PAYLOAD_BYTES) this.#lastSource = block;
    return block;
  }
}
