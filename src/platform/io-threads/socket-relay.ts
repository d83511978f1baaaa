import { setImmediate } from 'node:timers';
import type { Block } from '../../protocol/block.ts';
import { asBuffer } from '../../runtime/node/bytes.ts';
import type { Receiver } from '../client-sockets.ts';
import type { SocketTransport } from '../socket-transport.ts';
import { Link, MAX_PAYLOAD_BYTES } from './link.ts';
import { BACKLOG, BYTES, CLOSE, END, OPEN, type ThreadData } from './messages.ts';

/** Keeps the numbers small integers for V8. */
const SOCKET_NUMBERS = 2 ** 30;

/** In an I/O thread, stands in for the engine: it passes on what the sockets say, and does what the engine asks. */
export class SocketRelay {
  readonly link: Link;
  readonly #transports = new Map<number, SocketTransport>();
  /** These are not read until the command thread catches up, so their clients feel TCP's back-pressure. */
  readonly #paused = new Set<SocketTransport>();
  #lastSocket = 0;

  constructor({ toThread, fromThread }: ThreadData, wakePeer: () => void) {
    this.link = new Link({
      incoming: toThread,
      outgoing: fromThread,
      onMessage: (kind, socket, block, start, end) => this.#obey(kind, socket, block, start, end),
      onRoom: () => {
        for (const transport of this.#paused) transport.resumeReading();
        this.#paused.clear();
      },
      wakePeer,
      afterTurn: setImmediate,
    });
  }

  accept(transport: SocketTransport): Receiver {
    const { link } = this;
    const socket = this.#nextNumber();
    const { kind, remoteAddress, localAddress, isLocal, fd } = transport;
    this.#transports.set(socket, transport);
    link.sendText(OPEN, socket, JSON.stringify({ kind, remoteAddress, localAddress, isLocal, fd }));
    return {
      receive: (block, start, end) => {
        for (let at = start; at < end; at += MAX_PAYLOAD_BYTES)
          link.send(BYTES, socket, block, at, Math.min(end, at + MAX_PAYLOAD_BYTES));
        if (link.hasRoom()) return;
        transport.pauseReading();
        this.#paused.add(transport);
      },
      inputEnded: () => link.send(END, socket),
      drained: () => link.sendText(BACKLOG, socket, '0'),
      peerGone: () => {
        this.#transports.delete(socket);
        this.#paused.delete(transport);
        link.send(CLOSE, socket);
      },
    };
  }

  #obey(kind: number, socket: number, block: Block, start: number, end: number): void {
    const transport = this.#transports.get(socket);
    if (!transport) return;
    if (kind === END) return transport.end();
    if (kind === CLOSE) return transport.destroy();
    transport.write(asBuffer(block.bytes).subarray(start, end), end - start);
    if (transport.unsentBytes > 0) this.link.sendText(BACKLOG, socket, String(transport.unsentBytes));
  }

  #nextNumber(): number {
    do this.#lastSocket = (this.#lastSocket + 1) % SOCKET_NUMBERS;
    while (this.#transports.has(this.#lastSocket));
    return this.#lastSocket;
  }
}
