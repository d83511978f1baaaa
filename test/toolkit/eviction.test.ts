import { describe, expect, onTestFinished, test } from 'vitest';
import { createCache, createDelayQueue, createLocks, EvictionPolicyError } from '../../src/toolkit/index.ts';
import { describeWithRedis } from '../support/interop.ts';
import { REDIS, RESPITE } from '../support/server-process.ts';
import { standalone } from './deployments.ts';
import { timeoutMs, until } from './fixtures.ts';

const BALLAST = 'x'.repeat(10_000);
const idsUpTo = (count) => Array.from({ length: count }, (_, id) => String(id));

function underEviction(executable) {
  async function start(policy) {
    const deployment = await standalone(executable, ['--maxmemory-policy', policy]);
    const { redis, close } = await deployment.connect('ioredis');
    onTestFinished(() => Promise.all([close(), deployment.stop()]));
    const info = async (field) => Number(new RegExp(`^${field}:(\\d+)`, 'm').exec(await redis.info())[1]);
    await redis.config('SET', 'maxmemory', (await info('used_memory')) + 1_500_000);
    const cacheOf = (name, options) => createCache(redis, { name, ttlMs: 600_000, timeoutMs, load() {}, ...options });
    return { redis, info, cacheOf };
  }

  test('the owners of durable keys refuse an allkeys policy, unless told to accept it', async () => {
    const { redis, cacheOf } = await start('allkeys-lru');
    const uses = (acceptEviction) => [
      createLocks(redis, { acceptEviction, timeoutMs }).withLock('l', {}, () => {}),
      createDelayQueue(redis, { name: 'q', acceptEviction, timeoutMs }).add(1),
      cacheOf('c', { writeBack: { write() {}, acceptEviction, everyMs: 3_600_000 } }).set('1', 1),
    ];
    await Promise.all(uses(false).map((use) => expect(use).rejects.toThrow(EvictionPolicyError)));
    expect(await redis.dbsize()).toBe(0);
    await Promise.all(uses(true));
    await redis.config('SET', 'maxmemory', 0);
    await Promise.all(uses(false));
  });

  test('a filtered cache stays right while any key may be evicted', async () => {
    const { info, cacheOf } = await start('allkeys-random');
    const ids = idsUpTo(400);
    await using cache = cacheOf('c', {
      load: (id) => id + BALLAST,
      bloom: { ids: () => ids, expectedIds: 400 },
      onError() {},
    });
    await until(() => cache.get(String(Math.random())).then(() => cache.stats().filtered > 0));
    for (let start = 0; start < 800; start += 20) {
      const batch = ids.slice(start % 400, (start % 400) + 20);
      expect((await cache.getMany(batch)).map((value) => Number.parseInt(value, 10))).toEqual(batch.map(Number));
    }
    expect(await info('evicted_keys')).toBeGreaterThan(200);
  });

  test('pending writes and jobs survive a volatile policy, and drain from a full server', async () => {
    const { redis, info, cacheOf } = await start('volatile-lru');
    const written = [];
    const cache = cacheOf('c', {
      writeBack: { write: (batch) => written.push(...batch), everyMs: 3_600_000 },
      onError() {},
    });
    const queue = createDelayQueue(redis, { name: 'q', timeoutMs });
    const ids = idsUpTo(20);
    for (const id of ids) await Promise.all([cache.set(id, id), queue.add(id)]);
    await Promise.all(idsUpTo(300).map((id) => redis.set(id, BALLAST, 'EX', 600).catch(() => {})));
    await redis.config('SET', 'maxmemory', 1);
    await until(async () => (await redis.keys('cache:*')).length === 0);
    expect(await info('evicted_keys')).toBeGreaterThan(20);

    await expect(queue.add('more')).rejects.toThrow(/OOM/);
    await expect(cache.set('0', 'more')).rejects.toThrow(/OOM/);
    expect(await cache.getMany(ids)).toEqual(ids);
    await cache.close();
    expect(written.map(({ value }) => value)).toEqual(ids);
    const handled = [];
    await using _ = queue.consume((id) => handled.push(id));
    await until(() => handled.length === ids.length);
    expect(handled).toEqual(ids);
  });
}

describe('on respite', () => underEviction(RESPITE));
describeWithRedis('on Redis', () => underEviction(REDIS));
