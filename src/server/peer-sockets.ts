import type { Socket } from 'node:net';
import type { Config } from '../engine/config/config.ts';
import type { LinkListener, Log, PeerPort } from '../engine/host.ts';
import type { EventLoop } from '../platform/event-loop.ts';
import { SocketLink } from '../platform/socket-link.ts';
import { createTlsAcceptor, type TlsAcceptor } from '../platform/tls-acceptor.ts';
import { readTlsOptions } from './tls-settings.ts';

/** The connections that other servers make to a feature's own port. */
export class PeerSockets {
  readonly port: PeerPort;
  readonly #loop: EventLoop;
  readonly #sockets = new Set<Socket>();
  #acceptTls: TlsAcceptor | undefined;

  constructor(port: PeerPort, loop: EventLoop) {
    this.port = port;
    this.#loop = loop;
  }

  /** Servers always prove themselves to each other, whatever is asked of clients. */
  async loadTls(config: Config, log: Log): Promise<void> {
    if (!this.port.isTls()) return;
    this.#acceptTls = await createTlsAcceptor(
      { ...readTlsOptions(config), authClients: 'yes' },
      {
        onSecured: (socket) => this.#adopt(socket, 'tls'),
        onFailure: (cause) => log('verbose', `Error accepting a connection from another server: ${cause}`),
      },
    );
  }

  accept(socket: Socket): void {
    this.#sockets.add(socket);
    socket.on('close', () => this.#sockets.delete(socket));
    if (!this.port.isTls()) this.#adopt(socket, 'tcp');
    else if (this.#acceptTls) this.#acceptTls(socket);
    else socket.destroy();
  }

  destroyAll(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #adopt(socket: Socket, kind: 'tcp' | 'tls'): void {
    let listener: LinkListener | undefined;
    const forward: LinkListener = {
      data: (bytes) => listener?.data(bytes),
      closed: (cause) => listener?.closed(cause),
    };
    const link = new SocketLink(kind, this.#loop, forward, () => {});
    link.adoptAccepted(socket);
    if (this.#loop.isClosed) link.destroy();
    this.#loop.run(() => {
      listener = this.port.accept(link);
    });
  }
}
