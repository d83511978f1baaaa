import type { Socket } from 'node:net';
import type { Connections } from '../engine/clients/connections.ts';

/** The plain sockets under TLS. Until its handshake ends, one is no client, and yet counts towards `maxclients`. */
export class EncryptedSockets {
  readonly #connections: Connections;
  readonly #sockets = new Set<Socket>();
  #securedCount = 0;

  constructor(connections: Connections) {
    this.#connections = connections;
  }

  /** Returns false if the server is full. The socket is closed then, since no error can be sent on it yet. */
  admit(socket: Socket): boolean {
    if (this.#connections.isFull) {
      this.#connections.stats.counters.connectionsRejected++;
      socket.destroy();
      return false;
    }
    this.#sockets.add(socket);
    this.#count(0);
    socket.on('close', () => {
      this.#sockets.delete(socket);
      this.#count(0);
    });
    return true;
  }

  /** Takes the TLS socket over one of them, which is about to be counted as a client. */
  secured(socket: Socket): void {
    this.#count(1);
    socket.on('close', () => this.#count(-1));
  }

  destroyAll(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #count(newlySecured: number): void {
    this.#securedCount += newlySecured;
    this.#connections.otherSocketCount = Math.max(0, this.#sockets.size - this.#securedCount);
  }
}
