import type { Server as HttpServer, RequestListener } from 'node:http';
import type { Socket } from 'node:net';
import type { EventLoop } from './event-loop.ts';

/** How long a connection lasts unless it becomes trusted. */
const UNTRUSTED_LIFE_MS = 10_000;
/** Longer than clients keep an idle connection, so that a request never meets one that is closing. */
const KEEP_ALIVE_MS = 65_000;

/** Speaks HTTP on the sockets that it is given, and bounds what strangers can hold open. */
export class HttpSockets {
  readonly #loop: EventLoop;
  readonly #maxUntrusted: number;
  readonly #respond: RequestListener;
  readonly #sockets = new Set<Socket>();
  /** Oldest first, each with what cancels its deadline. */
  readonly #untrusted = new Map<Socket, () => void>();
  #http: HttpServer | undefined;

  constructor(loop: EventLoop, maxUntrusted: number, respond: RequestListener) {
    this.#loop = loop;
    this.#maxUntrusted = maxUntrusted;
    this.#respond = respond;
  }

  /** Must precede the first connection. A server without an HTTP port never loads the module. */
  async prepare(): Promise<void> {
    const { createServer } = await import('node:http');
    this.#http ??= createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
      this.#loop.run(() => this.#respond(request, response)),
    );
  }

  accept(socket: Socket): void {
    // The oldest gives way, so that idle connections cannot keep a real client out.
    const [oldest] = this.#untrusted.keys();
    if (this.#untrusted.size >= this.#maxUntrusted) this.#forget(oldest.destroy());
    this.#sockets.add(socket);
    this.#untrusted.set(
      socket,
      this.#loop.after(UNTRUSTED_LIFE_MS, () => socket.destroy()),
    );
    socket.on('close', () => this.#forget(socket));
    this.#http?.emit('connection', socket);
    socket.resume();
  }

  /** Lets a connection stay for as long as it is in use. */
  trust(socket: Socket): void {
    this.#untrusted.get(socket)?.();
    this.#untrusted.delete(socket);
  }

  destroyAll(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #forget(socket: Socket): void {
    this.trust(socket);
    this.#sockets.delete(socket);
  }
}
