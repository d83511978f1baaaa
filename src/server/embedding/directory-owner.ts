import type { Feature } from '../../engine/engine.ts';
import { LockedError } from '../../persistence/disk.ts';
import { Persistence } from '../../persistence/feature.ts';
import type { Host } from '../host.ts';

/**
 * A server listens before it locks its files, so a second copy with a fixed port first finds that port taken.
 * This throws the LockedError that it would have met next, which names the other server.
 */
export async function requireFreeDirectory(features: readonly Feature[], host: Host): Promise<void> {
  const storage = features.find((each) => each instanceof Persistence)?.storage;
  for (const path of storage ? [storage.dump.path, storage.aof.files.manifestPath] : []) {
    try {
      (await host.createDisk?.().lock(path, undefined))?.release();
    } catch (error) {
      if (error instanceof LockedError) throw error;
    }
  }
}
