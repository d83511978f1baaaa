import { describe, expect, onTestFinished, test } from 'vitest';
import { startCluster, startSentinel, type TestCluster, type TestNode } from '../../src/testing/index.ts';
import {
  createCache,
  createDelayQueue,
  createLocks,
  deleteInBatches,
  findBigKeys,
  RedisUnreachableError,
} from '../../src/toolkit/index.ts';
import { keysOfLock } from '../../src/toolkit/locks/lock-node.ts';
import { clusterClient, sentinelClient } from './deployments.ts';
import { call, Database, gate, timeoutMs, until } from './fixtures.ts';

const PATIENCE_MS = 40_000;
const HOUR_MS = 3_600_000;
/** A busy machine must not cause failovers of its own, so the tests order them. */
const NO_SUSPICION = { 'cluster-node-timeout': PATIENCE_MS };
/** Each of these is in the slot of one pattern's keys. */
const KEYS = ['cache:users:{1}', 'write-back:{users}:dirty', keysOfLock('invoice')[0], 'queue:{mail}:due', 'big'];

/** A cache with write-back and a Bloom filter, locks and a queue with its worker, as an application would have them. */
function startApplication({ redis, close }) {
  const errors = [];
  const onError = (error) => errors.push(error);
  const database = new Database({ 1: 'first' });
  const write = (entries) => {
    for (const { id, value } of entries) database.rows.set(id, value);
  };
  const cache = createCache(redis, {
    name: 'users',
    ttlMs: HOUR_MS,
    load: database.load,
    bloom: { ids: () => database.rows.keys(), expectedIds: 1000 },
    leaseMs: PATIENCE_MS,
    writeBack: { write, everyMs: HOUR_MS },
    timeoutMs,
    onError,
  });
  const queue = createDelayQueue(redis, { name: 'mail', timeoutMs });
  const delivered = [];
  const slowJob = gate();
  const handle = async (job) => {
    if (job === 'slow') await slowJob.pass();
    delivered.push(job);
  };
  const worker = queue.consume(handle, { concurrency: 2, visibilityMs: HOUR_MS, pollMs: 50, onError });
  onTestFinished(async () => {
    slowJob.open();
    await Promise.allSettled([worker.close(), cache.close()]);
    await close();
  });
  return { redis, cache, database, locks: createLocks(redis, { timeoutMs }), queue, delivered, slowJob, errors };
}

/** Leaves something of every pattern under way, and returns what finishes it and checks that nothing was lost. */
async function beginWork({ redis, cache, database, locks, queue, delivered, slowJob }) {
  expect(await cache.get('1')).toBe('first');
  await until(() => cache.get(`absent ${Math.random()}`).then(() => cache.stats().filtered > 0));
  await call(redis, 'rpush', 'big', ...Array(50).fill('x'));
  await cache.set('2', 'unflushed');
  const lock = await locks.acquire('invoice', { ttlMs: HOUR_MS });
  await queue.add('slow');
  await queue.add('later', { id: 'later', delayMs: HOUR_MS });
  await slowJob.reached;
  return async () => {
    const { loads } = database;
    expect([await cache.get('1'), await cache.get('2'), database.loads]).toEqual(['first', 'unflushed', loads]);
    expect([await cache.get('absent'), database.loads]).toEqual([undefined, loads]);
    await cache.set('1', 'second');
    await cache.flush();
    expect(Object.fromEntries(database.rows)).toEqual({ 1: 'second', 2: 'unflushed' });

    await expect(locks.acquire('invoice')).rejects.toThrow('is held by someone else');
    await lock.release();
    expect(await locks.withLock('invoice', {}, ({ token }) => token)).toBeGreaterThan(lock.token);

    await queue.add('new');
    await until(() => delivered.includes('new'));
    slowJob.open();
    await until(async () => (await queue.counts()).running === 0);
    expect([delivered, await queue.cancel('later')]).toEqual([['new', 'slow'], true]);

    expect(await deleteInBatches(redis, 'big', { batchSize: 20, timeoutMs })).toBe(50);
  };
}

/** What a replica has not received is lost with its master, which no pattern can help. */
async function crashOnceReplicated(master: TestNode, replicas: number) {
  // WAIT covers the stream up to this connection's last write, and this one needs no key.
  await master.call('FUNCTION', 'FLUSH');
  expect(await master.call('WAIT', replicas, PATIENCE_MS)).toBe(replicas);
  await master.crash();
}

/** Reads until the client has found the new masters. Meanwhile the only error is the one for an outage. */
function untilServed({ redis, cache, locks, queue }) {
  const probes = () => [
    call(redis, 'llen', 'big'),
    cache.get('1'),
    cache.dirtyCount(),
    queue.counts(),
    locks.acquire('invoice').catch(unlessBusy),
  ];
  const unlessBusy = (error) => (error.name === 'LockBusyError' ? undefined : Promise.reject(error));
  return until(async () => {
    const failures = (await Promise.allSettled(probes())).flatMap((outcome) => outcome.reason ?? []);
    for (const failure of failures) expect(failure).toBeInstanceOf(RedisUnreachableError);
    return failures.length === 0;
  });
}

/** Moves one key of a slot to another master, and returns what moves the rest. */
async function beginMigration(cluster: TestCluster, key: string) {
  const source = cluster.masterOf(key);
  const target = cluster.masters.find((master) => master !== source);
  const slot = await source.call('CLUSTER', 'KEYSLOT', key);
  const [sourceId, targetId] = await Promise.all([source, target].map((node) => node.call('CLUSTER', 'MYID')));
  const move = async (count) => {
    const keys = await source.call('CLUSTER', 'GETKEYSINSLOT', slot, count);
    if (keys.length > 0) await source.call('MIGRATE', target.host, target.port, '', 0, PATIENCE_MS, 'KEYS', ...keys);
  };
  await target.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', sourceId);
  await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', targetId);
  await move(1);
  return async () => {
    await move(100);
    for (const node of [target, source]) await node.call('CLUSTER', 'SETSLOT', slot, 'NODE', targetId);
  };
}

async function closedAtEnd(starting) {
  const topology = await starting;
  onTestFinished(() => topology.close());
  return topology;
}

describe.each(['ioredis', 'node-redis'])('with %s', (kind) => {
  test('work goes on after a Sentinel failover', async () => {
    const group = await closedAtEnd(startSentinel({ replicas: 1, sentinels: 1, downAfterMs: 1000 }));
    const application = startApplication(await sentinelClient(kind, group.name, group.addresses));
    const finishWork = await beginWork(application);
    await crashOnceReplicated(group.master, 1);
    await untilServed(application);
    await finishWork();
  });

  test('work goes on after a cluster failover', async () => {
    const cluster = await closedAtEnd(startCluster({ masters: 2, replicas: 1, config: NO_SUSPICION }));
    const application = startApplication(await clusterClient(kind, cluster.addresses));
    const finishWork = await beginWork(application);
    for (const master of new Set(KEYS.map((key) => cluster.masterOf(key)))) {
      const [, , [[, replicaPort]]] = await master.call('ROLE');
      await crashOnceReplicated(master, 1);
      await cluster.nodes.find(({ port }) => port === Number(replicaPort)).call('CLUSTER', 'FAILOVER', 'TAKEOVER');
      await cluster.settled(PATIENCE_MS);
    }
    await untilServed(application);
    await finishWork();
  });
});

describe.each(['ioredis', 'node-redis', 'oldest iovalkey', 'oldest node-redis'])('with %s', (kind) => {
  test('a resharding delays calls, and fails none', async () => {
    const cluster = await closedAtEnd(startCluster({ masters: 2, config: NO_SUSPICION }));
    const application = startApplication(await clusterClient(kind, cluster.addresses));
    const { redis, cache, locks, queue, errors } = application;
    const finishWork = await beginWork(application);
    await call(redis, 'rpush', '{big}:other', ...Array(30).fill('x'));
    const endings = [];
    for (const key of KEYS) endings.push(await beginMigration(cluster, key));

    const calls = Promise.all([
      cache.get('1'),
      cache.set('2', 'unflushed'),
      locks.acquire('invoice').catch((error) => error.name),
      queue.cancel('absent'),
      deleteInBatches(redis, '{big}:other', { batchSize: 5, timeoutMs }),
    ]);
    calls.catch(() => {});
    await until(async () => {
      const reports = await Promise.all(cluster.nodes.map((node) => node.call('INFO', 'errorstats')));
      return reports.some((report) => /TRYAGAIN:count=\d\d/.test(report));
    });
    for (const end of endings) await end();
    expect(await calls).toEqual(['first', undefined, 'LockBusyError', false, 30]);
    expect(await findBigKeys(redis, { minElements: 50, timeoutMs })).toMatchObject([{ key: 'big' }]);
    await finishWork();
    expect(errors).toEqual([]);
  });
});

describe.each(['ioredis', 'node-redis'])('with %s', (kind) => {
  test('a slot that stays half moved counts as an outage', async () => {
    const cluster = await closedAtEnd(startCluster({ masters: 2, config: NO_SUSPICION }));
    const { redis, close } = await clusterClient(kind, cluster.addresses);
    onTestFinished(close);
    await createDelayQueue(redis, { name: 'mail', timeoutMs }).add('job');
    await beginMigration(cluster, 'queue:{mail}:due');
    await expect(createDelayQueue(redis, { name: 'mail', timeoutMs: 100 }).counts()).rejects.toThrow(
      RedisUnreachableError,
    );
  });
});
