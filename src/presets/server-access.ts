// The presets are programs of their own, and reach the one copy of the server through this entry alone.
import type { Wait } from '../engine/blocking/blocking.ts';
import { setTimeout } from '../runtime/node/real-timers.ts';
import type { EmbeddedServer } from '../server/embedding/api.ts';
import { startEmbedding } from '../server/embedding/start-embedding.ts';

export { clearTimeout, setImmediate, setInterval } from '../runtime/node/real-timers.ts';
export { apiError, invalidArgument } from '../server/api-error.ts';
export { createServer } from '../server/create-server.ts';
export { requireKnownOptions } from '../server/embedding/options.ts';

const WAIT_POLL_MS = 20;

/** A server without sockets that nobody has to close: it keeps the process alive only while a reply is sure to come. */
export async function createUnreferencedServer(): Promise<EmbeddedServer> {
  const { server, handle } = await startEmbedding({ listen: false, clock: 'fake-timers' });
  const { blocking, dispatcher } = server.engine;
  server.loop.letProcessEnd();
  const holdWhileWaiting = (): void => {
    const isWaiting = !server.loop.isClosed && [...blocking.clients].some(({ wait }) => wait && endsByItself(wait));
    dispatcher.settled.toggle(holdWhileWaiting, !isWaiting);
    if (isWaiting) setTimeout(holdWhileWaiting, WAIT_POLL_MS);
  };
  holdWhileWaiting();
  return handle;
}

/** A wait that cannot time out is a pause or an injected delay, and those have timers of their own. */
function endsByItself({ timeoutMs, onTimeout }: Wait): boolean {
  return timeoutMs > 0 || !onTimeout;
}
