import type { EmbeddedServer } from '../server/embedding/api.ts';
import type { PresetOptions } from './api.ts';
import { watchClients } from './forgotten-clients.ts';
import { apiError, createServer, invalidArgument, requireKnownOptions } from './server-access.ts';

export interface FileServer {
  readonly server: EmbeddedServer;
  /** The test file, where several share one global object. */
  readonly testPath?: string;
  close(): Promise<void>;
}

/** On the global object, since a test may reset the runner's modules, and `import` and `require` load different files. */
const CURRENT = Symbol.for('respite.fileServer');
const holder = globalThis as { [CURRENT]?: FileServer };

export function currentFileServer(): FileServer | undefined {
  return holder[CURRENT];
}

export function requireFileServer(setting: string): EmbeddedServer {
  const current = currentFileServer();
  if (!current)
    throw apiError(
      'RESPITE_UNAVAILABLE',
      `This test file has no server: add ${setting} to the test runner's configuration`,
    );
  return current.server;
}

/** Starts a test file's server, and points the application at it. */
export async function startFileServer(options: PresetOptions, testPath?: string): Promise<FileServer> {
  requireKnownOptions(options, ['resetEach', 'config', 'clock', 'seed', 'rest']);
  const { resetEach = false, clock = 'fake-timers', ...others } = options;
  if (typeof resetEach !== 'boolean') throw invalidArgument('resetEach must be true or false');
  // A file that failed to load, or whose tests were all skipped, ran no hook to close its own.
  await currentFileServer()?.close();
  const server = await createServer({ ...others, clock });
  const variables = variablesOf(server);
  const endClients = watchClients(variables.REDIS_HOST, server.port);
  const close = (): Promise<void> => {
    endClients();
    return server.close();
  };
  // The old values never come back, or what a test has left running could reach a real server.
  Object.assign(process.env, variables);
  holder[CURRENT] = { server, testPath, close };
  return holder[CURRENT];
}

function variablesOf({ url, port, restUrl, restToken }: EmbeddedServer): Record<string, string> {
  const host = new URL(url).hostname.replace(/^\[(.*)]$/, '$1');
  const variables = { REDIS_URL: url, REDIS_HOST: host, REDIS_PORT: String(port) };
  if (!restUrl || !restToken) return variables;
  const upstash = { UPSTASH_REDIS_REST_URL: restUrl, UPSTASH_REDIS_REST_TOKEN: restToken };
  return { ...variables, ...upstash, KV_URL: url, KV_REST_API_URL: restUrl, KV_REST_API_TOKEN: restToken };
}
