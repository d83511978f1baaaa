import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { AofFiles } from '../../persistence/aof/aof-files.ts';
import { loadAof } from '../../persistence/aof/aof-loader.ts';
import type { Disk } from '../../persistence/disk.ts';
import { Persistence } from '../../persistence/feature.ts';
import { toByteString } from '../../protocol/bytes.ts';
import type { KeyListener, KeySource } from '../../remote/analysis/key-source.ts';
import { walkKeys } from '../../remote/analysis/key-walk.ts';
import { createConfig } from '../../server/assemble.ts';
import { InProcessClient } from '../../server/embedding/in-process-client.ts';
import { pipesTo } from '../../server/embedding/pipe.ts';
import { createFeatures } from '../../server/features.ts';
import { createHost } from '../../server/node/host.ts';
import { Server } from '../../server/server.ts';
import { readOnlyDisk } from './read-only-disk.ts';

export const MANIFEST_SUFFIX = '.manifest';
/** An AOF does not say how many databases its server had. */
const DATABASES = 1024;

/** An AOF, named by its manifest or as a single file. It is replayed into a server that has neither port nor files. */
export class AofSource implements KeySource {
  readonly name: string;
  readonly memory = 'measured';

  constructor(path: string) {
    this.name = path;
  }

  async read(listener: KeyListener): Promise<void> {
    const disk = readOnlyDisk();
    disk.truncate = (path, size) =>
      listener.note(`${path} ends in an unfinished command or transaction, which is not counted (from byte ${size}).`);
    const files = this.#filesOn(disk);
    // The clock stands at the last write, so that the report does not depend on when it is made.
    const writtenAtMs = Math.floor(
      Math.max(...files.paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)),
    );
    const clock = { nowMs: () => writtenAtMs, nowUs: () => writtenAtMs * 1000 };
    const host = createHost();
    const features = createFeatures(host);
    const config = createConfig(features);
    config.load(['databases', String(DATABASES)]);
    const server = new Server({ features, host, config, clock, logSink: undefined, listens: 'nowhere' });
    try {
      await server.start();
      const { loading } = features.find((feature) => feature instanceof Persistence) as Persistence;
      loading.begin();
      const failure = await Promise.race([loadAof({ ...server.engine, disk, loading }, files), server.closed]);
      if (failure) throw failure;
      loading.end();
      listener.takenAt(writtenAtMs);
      await walkKeys(new InProcessClient(pipesTo(server)), listener, clock);
    } finally {
      await server.close();
      await disk.close();
    }
  }

  #filesOn(disk: Disk): AofFiles {
    const path = resolve(this.name);
    // A single file is the AOF of Redis 6, which lies beside the place of its directory and has no manifest.
    if (!path.endsWith(MANIFEST_SUFFIX)) return new AofFiles(disk, () => {}, path, toByteString(basename(path)));
    const files = new AofFiles(disk, () => {}, dirname(path), toByteString(basename(path, MANIFEST_SUFFIX)));
    files.readManifest();
    return files;
  }
}
