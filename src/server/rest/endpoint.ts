import type { IncomingMessage, ServerResponse } from 'node:http';
import { hashPassword, includesHash } from '../../engine/acl/passwords.ts';
import type { Engine } from '../../engine/engine.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import { HttpSockets } from '../../platform/http-sockets.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { Slice } from '../../protocol/slice.ts';
import { asBuffer } from '../../runtime/node/bytes.ts';
import { HttpError } from '../http-error.ts';
import { Exchange } from './exchange.ts';
import { readTarget } from './request-target.ts';
import { routeFor } from './routes.ts';
import { restMaxRequestSize, restToken, restUser } from './settings.ts';
import { refuseStatefulCommands } from './stateful-commands.ts';

export type RestParts = Pick<Engine, 'config' | 'connections' | 'guards'>;

const METHODS = ['GET', 'HEAD', 'POST', 'PUT'];
/** Those that have not shown the token yet. A burst of requests opens as many at once. */
const MAX_UNTRUSTED_SOCKETS = 4096;

/** Serves Upstash's REST protocol. */
export class RestEndpoint {
  readonly sockets: HttpSockets;
  readonly #parts: RestParts;
  readonly #loop: EventLoop;
  #exchangeCount = 0;
  #servedCount = 0;

  constructor(parts: RestParts, loop: EventLoop) {
    this.#parts = parts;
    this.#loop = loop;
    this.sockets = new HttpSockets(loop, MAX_UNTRUSTED_SOCKETS, (request, response) => {
      const serve = (): void => void this.#serve(request, response).catch((error) => sendError(response, error));
      // A request that was sent behind another on one socket waits for its turn.
      if (response.socket) serve();
      else response.once('socket', serve);
    });
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { config, connections } = this.#parts;
    const target = readTarget(request.url ?? '');
    response.setHeader('Content-Type', 'application/json').setHeader('Cache-Control', 'no-store');
    this.#requireToken(/^Bearer +(.*)/i.exec(request.headers.authorization ?? '')?.[1] ?? target.token);
    this.sockets.trust(request.socket);
    if (!METHODS.includes(request.method ?? '')) throw new HttpError(405, `ERR only ${METHODS.join(', ')} are allowed`);
    const route = routeFor(target, request.headers, await readBody(request, config.of(restMaxRequestSize).value));
    if (this.#loop.isClosed || request.socket.destroyed) return;
    const exchange = new Exchange(response, config.of(restUser).value, connections, this.#loop);
    this.#countExchange(1);
    response.on('close', () => this.#countExchange(-1));
    await exchange.requireAdmission();
    await route(exchange);
    // Clients send this back in order to read their own writes, which on one server they always do.
    if (!response.headersSent) response.setHeader('Upstash-Sync-Token', ++this.#servedCount);
    exchange.finish();
  }

  #requireToken(given: string | undefined): void {
    const token = this.#parts.config.of(restToken).value;
    if (!given || !includesHash([hashPassword(token)], hashPassword(given)))
      throw new HttpError(401, 'WRONGPASS invalid or missing auth token');
  }

  #countExchange(change: 1 | -1): void {
    this.#exchangeCount += change;
    this.#parts.guards.toggle('mode', refuseStatefulCommands, this.#exchangeCount > 0);
  }
}

/** The rest of a body that is too large is read and dropped, or its sender might never see the refusal. */
function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const body = new ByteBuffer();
    const refuse = (): void => {
      request.off('data', take);
      body.release();
      reject(new HttpError(413, `ERR max request size exceeded: rest-max-request-size is ${maxBytes} bytes`));
    };
    const take = (chunk: Buffer): void =>
      body.length + chunk.length > maxBytes ? refuse() : body.append(Slice.of(chunk));
    if (Number(request.headers['content-length']) > maxBytes) return refuse();
    request.on('data', take).on('error', reject);
    request.on('end', () => resolve(asBuffer(body.contents().toBuffer())));
  });
}

function sendError(response: ServerResponse, error: Error): void {
  if (response.headersSent) return void response.destroy();
  const isExpected = error instanceof HttpError;
  response.statusCode = isExpected ? error.status : 500;
  response.setHeader('Content-Type', 'application/json');
  if (response.statusCode === 401) response.setHeader('WWW-Authenticate', 'Bearer');
  if (response.statusCode === 405) response.setHeader('Allow', METHODS.join(', '));
  response.end(JSON.stringify({ error: isExpected ? error.message : `ERR ${error.message}` }));
}
