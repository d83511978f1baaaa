import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Engine } from '../../engine/engine.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import { HttpSockets } from '../../platform/http-sockets.ts';
import { formatMetrics } from './prometheus.ts';

export type MetricsParts = Pick<Engine, 'dispatcher' | 'info' | 'lifecycle'>;

const MAX_CONNECTIONS = 64;

/** Answers /metrics and /health over HTTP. Each connection serves one request. */
export class MetricsEndpoint {
  readonly sockets: HttpSockets;
  readonly #parts: MetricsParts;

  constructor(parts: MetricsParts, loop: EventLoop) {
    this.#parts = parts;
    this.sockets = new HttpSockets(loop, MAX_CONNECTIONS, (request, response) => this.#respond(request, response));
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
    const divergence = info.field('Replication', 'master_stream_error');
    if (divergence) return `lacks a write of its master: ${divergence}`;
    if (info.field('Persistence', 'aof_last_write_status') === 'err') return 'cannot write the AOF';
    return info.field('Persistence', 'rdb_last_bgsave_status') === 'err' ? 'cannot save the dump' : undefined;
  }
}
