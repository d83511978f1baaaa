// The network of a page or worker. Like a machine's, it is shared by all servers there, and it leads nowhere else.
import type { Destination, Dialer, Link, LinkListener } from '../../engine/host.ts';
import type { EventLoop } from '../event-loop.ts';
import { LOOPBACK, MemoryLink } from './memory-link.ts';

/** Low enough for a cluster's bus to lie 10,000 above. */
const FIRST_FREE_PORT = 30_000;
const FREE_PORT_COUNT = 25_000;

const acceptors = new Map<number, (link: MemoryLink) => void>();
let pickCount = 0;

/** Ports are picked in rotation, so that a crashed server finds its own still free when it restarts. */
export function freePort(): number {
  const port = FIRST_FREE_PORT + (pickCount++ % FREE_PORT_COUNT);
  return acceptors.has(port) ? freePort() : port;
}

/** Returns what stops it, or nothing if the port is taken. */
export function listen(port: number, accept: (link: MemoryLink) => void): (() => void) | undefined {
  if (acceptors.has(port)) return undefined;
  acceptors.set(port, accept);
  return () => acceptors.delete(port);
}

function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/i.test(host);
}

/** One server's connections to the others. Features are handed it before their server exists, which then starts it. */
export class LoopbackDialer implements Dialer {
  readonly #links = new Set<MemoryLink>();
  #loop: EventLoop | undefined;
  #dialCount = 0;

  start(loop: EventLoop): void {
    this.#loop = loop;
  }

  connect({ host, port, isTls }: Destination, listener: LinkListener): Link {
    const loop = this.#loop as EventLoop;
    const link = new MemoryLink(1 + (this.#dialCount++ % (FIRST_FREE_PORT - 1)), port);
    this.#links.add(link);
    loop.soon(() => {
      const accept = acceptors.get(port);
      if (isTls || !isLoopback(host)) link.fail('A browser reaches only the servers in its own page, and without TLS');
      else if (!accept) link.fail('Connection refused');
      else if (!link.isClosed) {
        accept(link.peer);
        link.tell(() => listener.connected?.());
      }
    });
    link.attach(loop, listener, () => this.#links.delete(link));
    return link;
  }

  resolve(host: string, done: (address: string | undefined) => void): void {
    this.#loop?.soon(() => done(isLoopback(host) ? LOOPBACK : undefined));
  }

  close(): void {
    for (const link of this.#links) link.destroy();
  }
}
