import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describeSystemError } from '../../platform/system-error.ts';
import type { DirectBackend } from '../../remote/backend/direct-backend.ts';
import { HttpError } from '../http-error.ts';
import { answerCall } from './calls.ts';
import { loadPageFiles } from './page-files.ts';

export interface UiServer {
  /** Holds the secret. */
  readonly url: string;
  /** Leads to `url`, once. A command line can be read by other users, so a browser is started with this one. */
  readonly oneTimeUrl: string;
  close(): void;
}

const SECRET_BYTES = 24;
/** With any port, so that a tunnel works. Another name means that someone's DNS has been pointed at this machine. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/**
 * Serves the web interface on loopback, and owns the backend. Everything lies under a secret path: a cookie would also
 * be sent to every other port of this machine.
 */
export async function serveUi(backend: DirectBackend, port: number): Promise<UiServer> {
  const [secret, ticket] = [0, 1].map(() => randomBytes(SECRET_BYTES).toString('base64url'));
  let isTicketUsed = false;
  const pageFiles = await loadPageFiles();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { host = '', origin } = request.headers;
    if (!LOOPBACK_HOST.test(host)) throw new HttpError(403, 'respite ui answers only at 127.0.0.1 and localhost.');
    if (origin !== undefined && origin !== `http://${host}`)
      throw new HttpError(403, 'Another site may not use respite ui.');
    const [, given = '', path] = /^\/([^/?]*)(?:\/([^?]*))?/.exec(request.url ?? '') ?? [];
    if (!isTicketUsed && isSame(given, ticket)) isTicketUsed = true;
    else if (!isSame(given, secret))
      throw new HttpError(403, 'This address lacks its secret. Open the whole address that respite printed.');
    if (given === ticket || path === undefined) return void response.writeHead(303, { location: `/${secret}/` }).end();
    if (request.method === 'POST' && path.startsWith('api/'))
      return answerCall(backend, path.slice('api/'.length), request, response);
    const file = request.method === 'GET' ? pageFiles.get(path) : undefined;
    if (!file) throw new HttpError(404, 'There is no such page.');
    response.writeHead(200, { 'content-type': `${file.type}; charset=utf-8` }).end(file.text);
  }

  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    answer(request, response).catch((error: Error) => {
      const status = error instanceof HttpError ? error.status : 500;
      if (!response.headersSent)
        response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
      response.end(`${error.message}\n`);
    });
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (cause) {
    backend.close();
    throw new Error(`Could not listen on 127.0.0.1:${port}: ${describeSystemError(cause)}`, { cause });
  }
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/${secret}/`,
    oneTimeUrl: `${origin}/${ticket}`,
    close() {
      server.close().closeAllConnections();
      backend.close();
    },
  };
}

function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}
