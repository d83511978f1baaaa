import { dir } from '../engine/config/core-settings.ts';
import { SystemDisk } from '../platform/system-disk.ts';
import { systemServices } from '../platform/system-services.ts';
import { apiError, withCode } from './api-error.ts';
import { createConfig } from './assemble.ts';
import type { EmbeddedServer, RestServer, ServerOptions } from './embedding/api.ts';
import { type Embedding, embed } from './embedding/embed.ts';
import { checkOptions, configure, valueIn } from './embedding/options.ts';
import { createFeatures } from './features.ts';

/** Starts a server in this process: in memory, on a free loopback port, unless the options say otherwise. */
export function createServer(options: ServerOptions & { readonly rest: true }): Promise<RestServer>;
export function createServer(options?: ServerOptions): Promise<EmbeddedServer>;
export async function createServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  try {
    return (await startEmbedding(options)).handle;
  } catch (error) {
    throw withCode('RESPITE_START_FAILED', error as Error);
  }
}

/** @internal Also gives the server behind the handle. */
export async function startEmbedding(options: ServerOptions): Promise<Embedding> {
  checkOptions(options);
  const services = systemServices();
  const hasFiles = (options.dir ?? valueIn(options.config, 'dir')) !== undefined;
  const features = createFeatures(services, hasFiles ? new SystemDisk() : undefined);
  const config = createConfig(features);
  configure(config, options);
  if (!hasFiles && config.of(dir).value !== dir.default)
    throw apiError(
      'RESPITE_INVALID_CONFIG',
      'An included file sets dir, but only the option dir makes a server keep its data: give that too',
    );
  return embed({ config, features, services }, options);
}
