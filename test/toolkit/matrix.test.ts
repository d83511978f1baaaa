import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createServer } from '../../src/index.ts';
import { createCache, createDelayQueue, findBigKeys } from '../../src/toolkit/index.ts';
import { describeWithRedis } from '../support/interop.ts';
import { REDIS, RESPITE } from '../support/server-process.ts';
import { bigKeysSuite } from './big-keys-suite.ts';
import { bloomSuite } from './bloom-suite.ts';
import { cacheSuite } from './cache-suite.ts';
import { type Connected, cluster, sentinel, standalone, standaloneClient } from './deployments.ts';
import { FaultyProxy } from './faulty-proxy.ts';
import { timeoutMs, until } from './fixtures.ts';
import { lockSuite } from './lock-suite.ts';
import { queueSuite } from './queue-suite.ts';
import { writeSuite } from './write-suite.ts';

function wholeSuite(connect) {
  let connected: Connected;
  beforeAll(async () => {
    connected = await connect();
  });
  afterAll(() => connected?.close());
  const suites = { cacheSuite, bloomSuite, writeSuite, lockSuite, queueSuite, bigKeysSuite };
  for (const [name, suite] of Object.entries(suites)) describe.concurrent(name, () => suite(() => connected.redis));
}

/** The further clients run only on a cluster, where they differ most. */
function everyDeployment(executable, furtherClients = []) {
  const deployments = {};
  beforeAll(() =>
    Promise.all(
      [standalone, cluster, sentinel].map(async (start) => (deployments[start.name] = await start(executable))),
    ),
  );
  afterAll(() => Promise.all(Object.values(deployments).map((deployment) => deployment.stop())));

  for (const kind of furtherClients)
    describe(`cluster with ${kind}`, () => wholeSuite(() => deployments.cluster.connect(kind)));

  describe.each(['standalone', 'cluster', 'sentinel'])('%s', (shape) => {
    describe.each(['ioredis', 'node-redis'])('with %s', (kind) => {
      wholeSuite(() => deployments[shape].connect(kind));

      test("keeps to the client's key prefix", async ({ onTestFinished }) => {
        const prefixes = [`${kind}[a]:`, `${kind}[b]:`];
        const [a, b] = await Promise.all(prefixes.map((prefix) => deployments[shape].connect(kind, prefix)));
        const seen = [];
        const queue = createDelayQueue(a.redis, { name: 'prefixed', timeoutMs });
        const worker = queue.consume((job) => seen.push(job), { pollMs: 3_600_000 });
        onTestFinished(() => worker.close().then(() => Promise.all([a.close(), b.close()])));
        const open = ({ redis }, value) =>
          createCache(redis, { name: 'c', ttlMs: 600_000, load: () => value, timeoutMs });
        expect([await open(a, 'a').get('1'), await open(b, 'b').get('1')]).toEqual(['a', 'b']);
        expect(await open(a, 'reloaded').getMany(['1'])).toEqual(['a']);
        expect(await findBigKeys(a.redis, { minBytes: 0, timeoutMs })).toMatchObject([{ key: 'cache:c:{1}' }]);
        for (const count of [1, 2]) await queue.add('job').then(() => until(() => seen.length === count));
      });
    });
  });
}

describe('an embedded server', () =>
  wholeSuite(async () => {
    const server = await createServer({ config: { requirepass: 'pass word' } });
    return { redis: server, close: server.close };
  }));
describe('a network that repeats every script', () =>
  wholeSuite(async () => {
    const server = await createServer();
    const proxy = await FaultyProxy.start(server.port);
    proxy.fateOf = () => 'repeat';
    const { redis, close } = await standaloneClient('ioredis', proxy.port);
    return { redis, close: () => Promise.all([close(), proxy.close(), server.close()]) };
  }));
describe('respite', () => everyDeployment(RESPITE));
describeWithRedis('Redis', () =>
  everyDeployment(REDIS, ['pipelining ioredis', 'oldest ioredis', 'oldest iovalkey', 'oldest node-redis']),
);
