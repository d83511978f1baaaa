import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { BUS_PORT_OFFSET } from '../../cluster/nodes-conf.ts';
import { describeSystemError } from '../../platform/system-error.ts';
import { systemTextFiles } from '../../platform/text-files.ts';

export const LOOPBACK = '127.0.0.1';
export const MAX_NODES = 1000;
export const NODE_CONFIG = 'redis.conf';
export const NODE_LOG = 'node.log';

export interface Layout {
  readonly masters: number;
  readonly replicas: number;
  /** The first node's. */
  readonly port: number;
}

const DEFAULT_LAYOUT: Layout = { masters: 3, replicas: 0, port: 7001 };
const LAYOUT_NAMES = ['masters', 'replicas', 'port'] as const;

/**
 * Where a local cluster lives:
 *
 *     cluster.json   the layout, and whether the nodes have been joined
 *     7001/          a node's redis.conf, nodes.conf, log and data
 */
export class ClusterFolder {
  readonly layout: Layout;
  readonly ports: readonly number[];
  readonly isJoined: boolean;
  readonly #path: string;
  readonly #recordPath: string;
  readonly #isNew: boolean;

  /** Only reads. Throws if the folder holds another cluster than the one that is asked for. */
  constructor(path: string, wanted: Partial<Layout>) {
    this.#path = resolve(path);
    this.#recordPath = join(this.#path, 'cluster.json');
    const record = readRecord(this.#recordPath);
    const differing = record && LAYOUT_NAMES.find((name) => (wanted[name] ?? record[name]) !== record[name]);
    if (differing)
      throw new Error(
        `${path} holds a cluster with --${differing} ${record[differing]}. Leave that option out, or choose another --dir`,
      );
    const [masters, replicas, port] = LAYOUT_NAMES.map((name) => wanted[name] ?? (record ?? DEFAULT_LAYOUT)[name]);
    const nodeCount = masters * (replicas + 1);
    if (nodeCount > MAX_NODES) throw new Error(`A cluster has ${MAX_NODES} nodes at most`);
    if (port + nodeCount - 1 + BUS_PORT_OFFSET > 65_535)
      throw new Error(`Each bus is on port + ${BUS_PORT_OFFSET}, so no node's port may be above 55535`);
    this.layout = { masters, replicas, port };
    this.ports = Array.from({ length: nodeCount }, (_, index) => port + index);
    this.isJoined = record?.isJoined === true;
    this.#isNew = !record;
  }

  folderOf(port: number): string {
    return join(this.#path, String(port));
  }

  /** Makes whatever is missing. A port that is taken is found first, so that another can still be chosen. */
  async prepare(): Promise<void> {
    for (const port of this.ports) await Promise.all([port, port + BUS_PORT_OFFSET].map(checkFree));
    if (this.#isNew) {
      const foreign = this.ports.map((port) => this.folderOf(port)).find((folder) => existsSync(folder));
      if (foreign) throw new Error(`${foreign} exists, and no cluster.json accounts for it. Choose another --dir`);
      mkdirSync(this.#path, { recursive: true });
      this.#record(false);
    }
    for (const port of this.ports) {
      const configPath = join(this.folderOf(port), NODE_CONFIG);
      if (existsSync(configPath)) continue;
      if (this.isJoined) throw new Error(`${configPath} is missing, so that node cannot be started`);
      mkdirSync(this.folderOf(port), { recursive: true });
      writeFileSync(configPath, `port ${port}\ncluster-enabled yes\nlogfile ${NODE_LOG}\nrepl-diskless-sync-delay 0\n`);
    }
  }

  markJoined(): void {
    this.#record(true);
  }

  #record(isJoined: boolean): void {
    systemTextFiles.replace(this.#recordPath, `${JSON.stringify({ ...this.layout, isJoined })}\n`);
  }
}

function readRecord(path: string): (Layout & { isJoined?: boolean }) | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const record = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    const isValid = (name: keyof Layout): boolean =>
      Number.isInteger(record?.[name]) && record[name] >= (name === 'replicas' ? 0 : 1);
    if (LAYOUT_NAMES.every(isValid)) return record;
    throw new Error('it must give masters, replicas and port as numbers');
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${describeSystemError(error)}`);
  }
}

async function checkFree(port: number): Promise<void> {
  const probe = createServer((socket) => socket.destroy()).listen(port, LOOPBACK);
  try {
    await once(probe, 'listening');
  } catch (error) {
    throw new Error(`Cannot use port ${port}: ${describeSystemError(error)}`);
  }
  await once(probe.close(), 'close');
}
