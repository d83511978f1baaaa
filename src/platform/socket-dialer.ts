import { lookup } from 'node:dns';
import { isIP, Socket } from 'node:net';
import type { Destination, Dialer, Link, LinkListener } from '../engine/host.ts';
import type { EventLoop } from './event-loop.ts';
import { SocketLink } from './socket-link.ts';
import { createTlsConnector, type TlsConnector, type TlsOptions } from './tls-acceptor.ts';

/** The settings that a connection is made with, read anew for each. */
export interface DialSettings {
  /** Empty leaves the choice to the system. */
  sourceAddress(): string;
  keepaliveSeconds(): number;
  tls(): TlsOptions;
}

/** Node's outgoing connections. Features are handed it before their server exists, which then starts it. */
export class SocketDialer implements Dialer {
  readonly #links = new Set<SocketLink>();
  #server: { readonly loop: EventLoop; readonly settings: DialSettings } | undefined;
  #tlsConnector: Promise<TlsConnector> | undefined;

  start(loop: EventLoop, settings: DialSettings): void {
    this.#server = { loop, settings };
  }

  connect(destination: Destination, listener: LinkListener): Link {
    const { loop } = this.#started();
    const link = new SocketLink(destination.isTls ? 'tls' : 'tcp', loop, listener, () => this.#links.delete(link));
    this.#links.add(link);
    this.#open(link, destination).catch((error: unknown) => link.fail(error));
    return link;
  }

  resolve(host: string, done: (address: string | undefined) => void): void {
    const { loop } = this.#started();
    // Node takes an empty name to mean this machine, and throws for one with a NUL.
    if (!/^[^\0]+$/.test(host)) return loop.soon(() => done(undefined));
    lookup(host, { verbatim: false }, (error, address) => loop.run(() => done(error ? undefined : address)));
  }

  /** The next TLS connection reads the certificates again. */
  reloadTls(): void {
    this.#tlsConnector = undefined;
  }

  close(): void {
    for (const link of this.#links) link.destroy();
  }

  #started(): { readonly loop: EventLoop; readonly settings: DialSettings } {
    if (!this.#server) throw new Error('The dialer belongs to no server');
    return this.#server;
  }

  async #open(link: SocketLink, { host, port, isTls }: Destination): Promise<void> {
    const { loop, settings } = this.#started();
    const secure = await (isTls ? this.#loadTls(settings) : undefined);
    if (link.isClosed || loop.isClosed) return link.destroy();
    const keepaliveSeconds = settings.keepaliveSeconds();
    const socket = new Socket().setNoDelay().setKeepAlive(keepaliveSeconds > 0, keepaliveSeconds * 1000);
    socket.connect({ host, port, localAddress: settings.sourceAddress() || undefined, autoSelectFamily: true });
    link.adopt(secure ? secure(socket, isIP(host) ? undefined : host) : socket);
  }

  #loadTls(settings: DialSettings): Promise<TlsConnector> {
    this.#tlsConnector ??= createTlsConnector(settings.tls()).catch((error: unknown) => {
      this.reloadTls();
      throw error;
    });
    return this.#tlsConnector;
  }
}
