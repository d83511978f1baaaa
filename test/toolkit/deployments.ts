import { Cluster, Redis } from 'ioredis';
import OldestIoredis from 'ioredis-oldest';
import OldestIovalkey from 'iovalkey-oldest';
import { createClient, createCluster, createSentinel } from 'redis';
import * as oldestNodeRedis from 'redis-oldest';
import type { Address } from '../../src/testing/index.ts';
import type { RedisClient } from '../../src/toolkit/index.ts';
import { ask, eventually, SentinelProcesses } from '../support/sentinel-processes.ts';
import { type Executable, freePort, ServerProcess } from '../support/server-process.ts';

export type ClientKind =
  'ioredis' | 'pipelining ioredis' | 'node-redis' | 'oldest ioredis' | 'oldest iovalkey' | 'oldest node-redis';

export interface Connected {
  readonly redis: RedisClient;
  close(): unknown;
}

/** Running servers, and the way to reach them with each client. */
export interface Deployment {
  connect(kind: ClientKind, keyPrefix?: string): Promise<Connected>;
  stop(): Promise<unknown>;
}

const host = '127.0.0.1';
const SLOT_RANGES = [
  [0, 5000],
  [5001, 11_000],
  [11_001, 16_383],
];

/** The oldest ones run with automatic pipelining, where they have faults that the toolkit must avoid. */
function ioredisLike(kind: ClientKind): {
  Client: typeof Redis;
  ClusterClient: typeof Cluster;
  enableAutoPipelining: boolean;
} {
  if (!kind.startsWith('oldest'))
    return { Client: Redis, ClusterClient: Cluster, enableAutoPipelining: kind !== 'ioredis' };
  const Client = kind === 'oldest ioredis' ? OldestIoredis : OldestIovalkey;
  return { Client, ClusterClient: Client.Cluster, enableAutoPipelining: true };
}

function ioredis(redis: Redis | Cluster): Connected {
  redis.on('error', () => {});
  return { redis, close: () => redis.disconnect() };
}

async function nodeRedis(
  redis: RedisClient & {
    on(event: 'error', listener: () => void): unknown;
    connect(): unknown;
    destroy?(): unknown;
    disconnect(): unknown;
  },
): Promise<Connected> {
  redis.on('error', () => {});
  await redis.connect();
  return { redis, close: () => (redis.destroy ? redis.destroy() : redis.disconnect()) };
}

export async function clusterClient(kind: ClientKind, nodes: Address[], keyPrefix?: string): Promise<Connected> {
  const options = { rootNodes: nodes.map((socket) => ({ socket })), keyPrefix };
  if (kind === 'node-redis') return nodeRedis(createCluster(options));
  if (kind === 'oldest node-redis') return nodeRedis(oldestNodeRedis.createCluster(options));
  const { ClusterClient, enableAutoPipelining } = ioredisLike(kind);
  return ioredis(new ClusterClient(nodes, { keyPrefix, enableAutoPipelining, slotsRefreshTimeout: 20_000 }));
}

/** It reconnects after a few milliseconds. */
export async function standaloneClient(kind: ClientKind, port: number, keyPrefix?: string): Promise<Connected> {
  const options = { socket: { host, port, reconnectStrategy: () => 5 }, keyPrefix };
  if (kind === 'node-redis') return nodeRedis(createClient(options));
  if (kind === 'oldest node-redis') return nodeRedis(oldestNodeRedis.createClient(options));
  const { Client, enableAutoPipelining } = ioredisLike(kind);
  return ioredis(
    new Client({ host, port, keyPrefix, enableAutoPipelining, retryStrategy: () => 5, maxRetriesPerRequest: null }),
  );
}

export async function sentinelClient(
  kind: ClientKind,
  name: string,
  sentinels: Address[],
  keyPrefix?: string,
): Promise<Connected> {
  if (kind === 'node-redis') return nodeRedis(createSentinel({ name, sentinelRootNodes: sentinels, keyPrefix }));
  const { Client, enableAutoPipelining } = ioredisLike(kind);
  return ioredis(new Client({ name, sentinels, keyPrefix, enableAutoPipelining }));
}

export async function standalone(
  executable: Executable,
  args: string[] = [],
): Promise<Deployment & { server: ServerProcess }> {
  const server = await ServerProcess.start(executable, { args });
  return {
    server,
    connect: (kind, keyPrefix) => standaloneClient(kind, server.port, keyPrefix),
    stop: () => server.stop('SIGKILL'),
  };
}

export async function cluster(executable: Executable): Promise<Deployment> {
  const nodes = await Promise.all(
    SLOT_RANGES.map(async ([first, last], index) => {
      const busPort = await freePort();
      const args = ['--cluster-enabled', 'yes', '--cluster-port', String(busPort)];
      const server = await ServerProcess.start(executable, { args });
      await ask(server, 'CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
      await ask(server, 'CLUSTER', 'ADDSLOTSRANGE', first, last);
      return { server, port: server.port, busPort };
    }),
  );
  for (const [index, node] of nodes.entries())
    for (const { port, busPort } of nodes.slice(index + 1)) await ask(node, 'CLUSTER', 'MEET', host, port, busPort);
  for (const node of nodes)
    await eventually('the cluster is up', async () => /state:ok/.test(String(await ask(node, 'CLUSTER', 'INFO'))));
  return {
    connect: (kind, keyPrefix) => clusterClient(kind, [{ host, port: nodes[0].port }], keyPrefix),
    stop: () => Promise.all(nodes.map(({ server }) => server.stop('SIGKILL'))),
  };
}

export async function sentinel(executable: Executable): Promise<Deployment> {
  const processes = new SentinelProcesses();
  await processes.start([executable], [executable], 60_000);
  const sentinels = [{ host, port: processes.sentinels[0].port }];
  return {
    connect: (kind, keyPrefix) => sentinelClient(kind, 'main', sentinels, keyPrefix),
    stop: () => processes.stop(),
  };
}
