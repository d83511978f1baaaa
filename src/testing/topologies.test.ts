import { Cluster, Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { startCluster, startSentinel } from './index.ts';

const PATIENCE_MS = 40_000;

test('a cluster replaces a crashed master, which comes back as a replica with the data', async () => {
  await using cluster = await startCluster({ masters: 3, replicas: 1, config: { requirepass: 'a "b"' } });
  const redis = new Cluster(cluster.addresses, { redisOptions: { password: 'a "b"' } }).on('error', () => {});
  using _ = { [Symbol.dispose]: () => redis.disconnect() };
  expect([cluster.masters.length, cluster.replicas.length]).toEqual([3, 3]);
  await redis.set('key', 'kept');
  const old = cluster.masterOf('key');
  await old.crash();
  expect(old.role).toBe('down');
  await cluster.settled(PATIENCE_MS);
  expect(cluster.masterOf('key')).not.toBe(old);
  expect(await redis.get('key')).toBe('kept');
  await old.restart();
  await cluster.settled(PATIENCE_MS);
  expect([old.role, await old.call('DBSIZE')]).toEqual(['replica', 1]);
});

test('a partitioned master loses the writes that it took alone', async () => {
  await using cluster = await startCluster({ replicas: 1 });
  const old = cluster.masterOf('key');
  old.partition();
  expect(await old.call('SET', 'key', 'lost')).toBe('OK');
  await cluster.settled(PATIENCE_MS);
  await expect.poll(() => old.call('GET', 'key').catch(String), { timeout: PATIENCE_MS }).toContain('CLUSTERDOWN');
  cluster.heal();
  await cluster.settled(PATIENCE_MS);
  expect([old.role, await old.call('DBSIZE'), await cluster.masterOf('key').call('GET', 'key')]).toEqual([
    'replica',
    0,
    null,
  ]);
});

test('a master without a replica is missed, and restarts with its slots and keys', async () => {
  await using cluster = await startCluster();
  const node = cluster.masterOf('key');
  await node.call('SET', 'key', 'kept');
  await node.crash();
  await expect(cluster.settled(0)).rejects.toThrow(`port ${node.port} is away`);
  await expect(node.call('PING')).rejects.toThrow('is down');
  await node.restart();
  await cluster.settled(PATIENCE_MS);
  expect(await node.call('GET', 'key')).toBe('kept');
  await cluster.close();
  await expect(node.restart()).rejects.toThrow('closed');
});

test('sentinels follow a crash and then a partition, and bring the old masters back as replicas', async () => {
  await using group = await startSentinel({ config: { requirepass: 'é p' } });
  const redis = new Redis({
    name: group.name,
    sentinels: group.addresses,
    password: 'é p',
    maxRetriesPerRequest: null,
  });
  using _ = { [Symbol.dispose]: () => redis.disconnect() };
  await redis.on('error', () => {}).set('key', 'kept');
  const first = group.master;
  await first.crash();
  expect(await redis.get('key')).toBe('kept');
  await Promise.all([first.restart(), group.sentinels[0].restart()]);
  await group.settled(PATIENCE_MS);
  expect(first.role).toBe('replica');

  const second = group.master;
  second.partition(group.sentinels[1]);
  await second.call('SET', 'key', 'lost');
  await group.settled(PATIENCE_MS);
  expect([group.master === second, second.role]).toEqual([false, 'master']);
  group.heal();
  await group.settled(PATIENCE_MS);
  expect([second.role, await second.call('GET', 'key')]).toEqual(['replica', 'kept']);
}, 120_000);

test('mistakes in the options are named', async () => {
  await expect(startCluster({ masters: 0 })).rejects.toThrow('masters must be');
  await expect(startCluster({ replica: 1 })).rejects.toThrow("Unknown option 'replica'");
  await expect(startCluster({ config: { hz: 'fast' } })).rejects.toThrow('hz');
  await expect(startSentinel({ quorum: 4 })).rejects.toThrow('quorum must be');
});
