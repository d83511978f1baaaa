import { resolve } from 'node:path';
import { dir } from '../engine/core-settings.ts';
import type { Engine } from '../engine/engine.ts';
import { tlsCluster } from '../engine/peer-settings.ts';
import type { Disk } from '../persistence/disk.ts';
import { Locks } from '../persistence/locks.ts';
import { replaceFileNow } from '../persistence/small-files.ts';
import type { Topology } from './bus/topology.ts';
import { formatNodesConf, parseNodesConf } from './nodes-conf.ts';
import { configFile } from './settings.ts';

/** A node's nodes.conf. A server without a disk has none, and is a new node at every start. */
export class NodesFile {
  readonly #engine: Pick<Engine, 'config' | 'lifecycle' | 'log'>;
  readonly #disk: Disk | undefined;
  readonly #path: string;

  constructor(engine: Pick<Engine, 'config' | 'lifecycle' | 'log'>, disk: Disk | undefined) {
    this.#engine = engine;
    this.#disk = disk;
    this.#path = resolve(engine.config.of(dir).value, engine.config.of(configFile).value);
  }

  read(nowMs: number): Topology | undefined {
    const disk = this.#disk;
    if (disk?.sizeOf(this.#path) === undefined) return undefined;
    try {
      return parseNodesConf(disk.readText(this.#path), this.#engine.config.of(tlsCluster).value, nowMs);
    } catch (cause) {
      const problem = (cause as Error).message;
      throw new Error(`Unrecoverable error: corrupted cluster config file ${this.#path}: ${problem}`, { cause });
    }
  }

  /** Two servers on one file would be one node with two votes. */
  async claim(): Promise<void> {
    if (!this.#disk) return;
    const locks = new Locks(this.#disk, this.#engine.log);
    this.#engine.lifecycle.closingSteps.push(() => locks.close());
    await locks.hold(this.#path);
  }

  write(topology: Topology): void {
    try {
      if (this.#disk) replaceFileNow(this.#disk, this.#path, formatNodesConf(topology));
    } catch (cause) {
      throw new Error(`Can't update the cluster config file ${this.#path}: ${(cause as Error).message}`, { cause });
    }
  }
}
