import { startOnThread } from '#host/thread';
import { withCode } from './api-error.ts';
import type { EmbeddedServer, RestServer, ServerOptions } from './embedding/api.ts';
import { checkOptions } from './embedding/options.ts';
import { startEmbedding } from './embedding/start-embedding.ts';

/** Starts a server in this process: in memory, on a free loopback port, unless the options say otherwise. */
export function createServer(options: ServerOptions & { readonly rest: true }): Promise<RestServer>;
export function createServer(options?: ServerOptions): Promise<EmbeddedServer>;
export async function createServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  checkOptions(options);
  try {
    return options.thread ? await startOnThread(options) : (await startEmbedding(options)).handle;
  } catch (error) {
    throw withCode('RESPITE_START_FAILED', error as Error);
  }
}
