import { dir } from '../engine/config/core-settings.ts';
import { SystemDisk } from '../platform/system-disk.ts';
import { systemServices } from '../platform/system-services.ts';
import { createConfig } from './assemble.ts';
import type { EmbeddedServer, RestServer, ServerOptions } from './embedding/api.ts';
import { type Embedding, embed } from './embedding/embed.ts';
import { checkOptions, configure, valueIn } from './embedding/options.ts';
import { createFeatures } from './features.ts';

/** Starts a server in this process: in memory, on a free loopback port, unless the options say otherwise. */
export function createServer(options: ServerOptions & { readonly rest: true }): Promise<RestServer>;
export function createServer(options?: ServerOptions): Promise<EmbeddedServer>;
export async function createServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  return (await startEmbedding(options)).handle;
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
    throw new Error('An included file sets dir, but only the option dir makes a server keep its data: give that too');
  return embed({ config, features, services }, options);
}
