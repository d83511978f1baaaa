import { resolve } from '#runtime/paths';
import { dir } from '../engine/config/core-settings.ts';
import { tlsCluster } from '../engine/config/peer-settings.ts';
import type { Engine } from '../engine/engine.ts';
import type { Disk } from '../persistence/disk.ts';
import { Locks } from '../persistence/locks.ts';
import { replaceFileNow, temporaryPath } from '../persistence/small-files.ts';
import { encodeLatin1 } from '../protocol/bytes.ts';
import type { Topology } from './bus/topology.ts';
import { formatNodesConf, parseNodesConf } from './nodes-conf.ts';
import { configFile } from './settings.ts';

export type NodesFileParts = Pick<Engine, 'config' | 'lifecycle' | 'log' | 'timer'>;

/** Changes are gathered for this long, so that a burst of gossip costs one write. */
const GATHERING_MS = 100;

/** A node's nodes.conf. A server without a disk has none, and is a new node at every start. */
export class NodesFile {
  readonly #engine: NodesFileParts;
  readonly #disk: Disk | undefined;
  readonly #path: string;
  /** What is waiting to be written in the background. */
  #pending: Topology | undefined;
  #isWriting = false;
  /** A background write gives way to any that was made while it waited for the disk. */
  #writeCount = 0;

  constructor(engine: NodesFileParts, disk: Disk | undefined) {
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
    const locks = new Locks(this.#disk, this.#engine.config);
    this.#engine.lifecycle.closingSteps.push(() => locks.close());
    await locks.hold(this.#path);
  }

  write(topology: Topology): void {
    try {
      if (this.#disk) replaceFileNow(this.#disk, this.#path, formatNodesConf(topology));
    } catch (cause) {
      throw new Error(this.#describeFailure(cause), { cause });
    }
    this.#pending = undefined;
    this.#writeCount++;
  }

  writeSoon(topology: Topology): void {
    const disk = this.#disk;
    this.#pending = topology;
    if (!disk || this.#isWriting) return;
    this.#isWriting = true;
    this.#engine.timer.after(GATHERING_MS, async () => {
      await this.#writePending(disk).catch((cause) => this.#engine.log('warning', this.#describeFailure(cause)));
      this.#isWriting = false;
      if (this.#pending) this.writeSoon(this.#pending);
    });
  }

  /** Writes now what would have been written soon. */
  flush(topology: Topology): void {
    if (this.#isWriting) this.write(topology);
  }

  async #writePending(disk: Disk): Promise<void> {
    if (!this.#pending) return;
    const text = formatNodesConf(this.#pending);
    const writeCount = this.#writeCount;
    const draftPath = `${temporaryPath(this.#path)}.next`;
    this.#pending = undefined;
    const file = disk.open(draftPath, 'create');
    try {
      await file.write(encodeLatin1(text));
      await file.sync();
    } finally {
      await file.close();
    }
    if (writeCount === this.#writeCount) disk.rename(draftPath, this.#path);
    else disk.remove(draftPath);
  }

  #describeFailure(cause: unknown): string {
    return `Can't update the cluster config file ${this.#path}: ${(cause as Error).message}`;
  }
}
