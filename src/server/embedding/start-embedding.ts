import { createHost } from '#host/host';
import { dir } from '../../engine/config/core-settings.ts';
import { apiError, type RespiteError } from '../api-error.ts';
import { createConfig } from '../assemble.ts';
import { createFeatures } from '../features.ts';
import type { ServerOptions } from './api.ts';
import { requireFreeDirectory } from './directory-owner.ts';
import { type Embedding, embed } from './embed.ts';
import { configure, valueIn } from './options.ts';

/** Starts what `createServer` does, on this thread, and also gives the server behind the handle. */
export async function startEmbedding(options: ServerOptions): Promise<Embedding> {
  const host = createHost();
  const directory = valueIn(options.config, 'dir') ?? options.dir;
  const hasFiles = directory !== undefined;
  const features = createFeatures(host, hasFiles ? await host.openDisk(String(directory)) : undefined);
  try {
    const config = createConfig(features);
    configure(config, options);
    if (!hasFiles && config.of(dir).value !== dir.default)
      throw apiError(
        'RESPITE_INVALID_CONFIG',
        'An included file sets dir, but only the option dir makes a server keep its data: give that too',
      );
    return await embed({ config, features, host, hasFiles }, options);
  } catch (error) {
    await host.close?.().catch(() => {});
    if ((error as RespiteError).code === 'RESPITE_PORT_IN_USE') await requireFreeDirectory(features, host);
    throw error;
  }
}
