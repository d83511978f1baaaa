import { resolve } from '#runtime/paths';
import { delay } from '#runtime/timers';
import { invalidArgument, type RespiteError } from './api-error.ts';
import { createServer } from './create-server.ts';
import type { EmbeddedServer, ServerOptions } from './embedding/api.ts';
import { checkOptions, valueIn } from './embedding/options.ts';

export interface SharedServer {
  readonly url: string;
  /** Undefined if the server runs in another process or thread. */
  readonly server: EmbeddedServer | undefined;
}

/** A hot reload may evaluate this module again, or load another copy of it, so the servers are kept on the global. */
const REGISTRY = Symbol.for('respite.sharedServers');
/** Of two processes that start together on one port, the winner needs a moment more to lock the directory. */
const PORT_RETRIES = 3;
const PORT_RETRY_MS = 250;

/** Gives the server of a `dir`, and starts it only if no process has. Without a `dir` there is one for each process. */
export async function shareServer(options: ServerOptions = {}): Promise<SharedServer> {
  checkOptions(options);
  const dir = valueIn(options.config, 'dir') ?? options.dir;
  const key = dir === undefined ? '' : resolve(String(dir));
  const host = globalThis as { [REGISTRY]?: Map<string, Promise<SharedServer>> };
  host[REGISTRY] ??= new Map();
  const registry = host[REGISTRY];
  const known = registry.get(key);
  if (known) return known;
  const shared = startOrJoin(options, dir === undefined ? 0 : PORT_RETRIES);
  const forget = (): boolean => registry.delete(key);
  registry.set(key, shared);
  // Another process's server may end unnoticed, so the next call looks for it again.
  shared.then(({ server }) => (server ? server.closed.then(forget) : forget()), forget);
  return shared;
}

async function startOrJoin(options: ServerOptions, retriesLeft: number): Promise<SharedServer> {
  try {
    const server = await createServer(options);
    if (server.port !== 0) return { url: server.url, server };
    await server.close();
    throw invalidArgument('A shared server is reached by its URL, so it must listen on a port');
  } catch (error) {
    const { code, url } = error as RespiteError;
    if (code === 'RESPITE_DIR_IN_USE' && url !== undefined) return { url, server: undefined };
    if (code !== 'RESPITE_PORT_IN_USE' || retriesLeft === 0) throw error;
    await delay(PORT_RETRY_MS);
    return startOrJoin(options, retriesLeft - 1);
  }
}
