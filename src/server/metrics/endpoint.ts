import type { Server as HttpServer, IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Engine } from '../../engine/engine.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import { formatMetrics } from './prometheus.ts';

export type MetricsParts = Pick<Engine, 'dispatcher' | 'info' | 'lifecycle'>;

const MAX_CONNECTIONS = 64;
/** Each connection serves one request, and has this long for it. */
const CONNECTION_LIFE_MS = 10_000;

/** Answers /metrics and /health over HTTP. */
export class MetricsEndpoint {
  readonly #parts: MetricsParts;
  readonly #loop: EventLoop;
  readonly #sockets = new Set<Socket>();
  #http: HttpServer | undefined;

  constructor(parts: MetricsParts, loop: EventLoop) {
    this.#parts = parts;
    this.#loop = loop;
  }

  /** Must precede the first connection. Servers without the endpoint never load HTTP. */
  async prepare(): Promise<void> {
    const { createServer } = await import('node:http');
    this.#http ??= createServer((request, response) => this.#loop.run(() => this.#respond(request, response)));
  }

  accept(socket: Socket): void {
    // The oldest gives way, so that idle connections cannot keep a health check out.
    const [oldest] = this.#sockets;
    if (this.#sockets.size >= MAX_CONNECTIONS && this.#sockets.delete(oldest)) oldest.destroy();
    const cancel = this.#loop.after(CONNECTION_LIFE_MS, () => socket.destroy());
    this.#sockets.add(socket);
    socket.on('close', () => {
      cancel();
      this.#sockets.delete(socket);
    });
    this.#http?.emit('connection', socket);
    socket.resume();
  }

  destroyAll(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #respond({ method, url = '', socket }: IncomingMessage, response: ServerResponse): void {
    // Requests that were sent behind the first would never get their answers.
    if (response.socket !== socket) return;
    const [status, body] =
      method === 'GET' || method === 'HEAD' ? this.#answer(url.split('?')[0]) : [405, 'Only GET and HEAD\n'];
    const type = 'text/plain; version=0.0.4; charset=utf-8';
    response.writeHead(status, { 'Content-Type': type, Allow: 'GET, HEAD', Connection: 'close' }).end(body);
  }

  #answer(path: string): [status: number, body: string] {
    if (path === '/metrics') return [200, formatMetrics(this.#parts.info.render(['all']))];
    if (path !== '/health') return [404, 'There are /metrics and /health\n'];
    const trouble = this.#findTrouble();
    return [trouble ? 503 : 200, `${trouble ?? 'ok'}\n`];
  }

  #findTrouble(): string | undefined {
    const { dispatcher, info, lifecycle } = this.#parts;
    if (lifecycle.isLoading) return 'loading';
    if (dispatcher.busyError) return 'busy with a script';
    if (info.field('Persistence', 'aof_last_write_status') === 'err') return 'cannot write the AOF';
    return info.field('Persistence', 'rdb_last_bgsave_status') === 'err' ? 'cannot save the dump' : undefined;
  }
}
