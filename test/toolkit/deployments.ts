import { Cluster, Redis } from 'ioredis';
import { createClient, createCluster, createSentinel } from 'redis';
import type { Address } from '../../src/testing/index.ts';
import type { RedisClient } from '../../src/toolkit/index.ts';
import { ask, eventually, SentinelProcesses } from '../support/sentinel-processes.ts';
import { type Executable, freePort, ServerProcess } from '../support/server-process.ts';

export type ClientKind = 'ioredis' | 'node-redis';

export interface Connected {
  readonly redis: RedisClient;
  close(): unknown;
}

/** Running servers, and the way to reach them with either client. */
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

function ioredis(redis: Redis | Cluster): Connected {
  redis.on('error', () => {});
  return { redis, close: () => redis.disconnect() };
}

async function nodeRedis(
  redis: RedisClient & { on(event: 'error', listener: () => void): unknown; connect(): unknown; destroy(): unknown },
): Promise<Connected> {
  redis.on('error', () => {});
  await redis.connect();
  return { redis, close: () => redis.destroy() };
}

export async function clusterClient(kind: ClientKind, nodes: Address[], keyPrefix?: string): Promise<Connected> {
  return kind === 'ioredis'
    ? ioredis(new Cluster(nodes, { keyPrefix, slotsRefreshTimeout: 20_000 }))
    : nodeRedis(createCluster({ rootNodes: nodes.map((socket) => ({ socket })), keyPrefix }));
}

export async function sentinelClient(
  kind: ClientKind,
  name: string,
  sentinels: Address[],
  keyPrefix?: string,
): Promise<Connected> {
  return kind === 'ioredis'
    ? ioredis(new Redis({ name, sentinels, keyPrefix }))
    : nodeRedis(createSentinel({ name, sentinelRootNodes: sentinels, keyPrefix }));
}

export async function standalone(
  executable: Executable,
  args: string[] = [],
): Promise<Deployment & { server: ServerProcess }> {
  const server = await ServerProcess.start(executable, { args });
  const { port } = server;
  return {
    server,
    connect: async (kind, keyPrefix) =>
      kind === 'ioredis'
        ? ioredis(new Redis({ host, port, keyPrefix }))
        : nodeRedis(createClient({ socket: { host, port }, keyPrefix })),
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
