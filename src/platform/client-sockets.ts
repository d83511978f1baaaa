import type { Socket } from 'node:net';
import type { Connection } from '../engine/clients/connection.ts';
import { Block } from '../protocol/block.ts';
import type { EventLoop } from './event-loop.ts';
import { DirectSocket } from './socket-handle.ts';
import { type Addresses, SocketTransport } from './socket-transport.ts';

const READ_BUFFER_BYTES = 128 * 1024;

/** What a socket reports to. */
export type Receiver = Pick<Connection, 'receive' | 'inputEnded' | 'peerGone' | 'drained'>;

/** Joins accepted sockets to the engine. All plain ones read into one buffer, which the engine only borrows. */
export class ClientSockets {
  readonly #loop: EventLoop;
  readonly #accept: (transport: SocketTransport) => Receiver;
  readonly #sockets = new Set<Socket>();
  #readBlock: Block | undefined;

  constructor(loop: EventLoop, accept: (transport: SocketTransport) => Receiver) {
    this.#loop = loop;
    this.#accept = accept;
  }

  /** For the listeners whose sockets this adopts. */
  readonly readBuffer = (): Uint8Array => this.#openBlock().bytes;

  /** Takes a plain socket that has just been accepted, or a TLS socket after its handshake. */
  adopt(socket: Socket, addresses: Addresses): void {
    const loop = this.#loop;
    if (loop.isClosed) return void socket.destroy();
    const connection = this.#accept(new SocketTransport(socket, addresses, () => loop.run(() => connection.drained())));
    if (socket instanceof DirectSocket) {
      const block = this.#openBlock();
      socket.onRead = (length) => {
        try {
          connection.receive(block, 0, length, true);
        } catch (error) {
          loop.onError(error);
        }
      };
    } else {
      socket.on('data', (chunk: Buffer) => loop.run(() => connection.receive(new Block(chunk), 0, chunk.length)));
    }
    socket.on('end', () => loop.run(() => connection.inputEnded()));
    // 'close' follows every error, and a peer's reset is nothing to report.
    socket.on('error', () => {});
    socket.on('close', () => {
      this.#sockets.delete(socket);
      loop.run(() => connection.peerGone());
    });
    this.#sockets.add(socket);
    socket.resume();
  }

  destroyAll(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #openBlock(): Block {
    this.#readBlock ??= Block.allocate(READ_BUFFER_BYTES);
    return this.#readBlock;
  }
}
