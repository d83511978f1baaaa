// Run by Jest, from clients.test.ts.
const { Redis } = require('ioredis');
const { createCache, createDelayQueue, createLocks, deleteInBatches } = require('../../dist/toolkit.cjs');

const timeoutMs = 30_000;

test('the toolkit works where timers are numbers', async () => {
  expect(typeof setTimeout(() => {})).toBe('number');
  const redis = new Redis(process.env.REDIS_URL);
  let written;
  const cache = createCache(redis, {
    name: 'c',
    ttlMs: 60_000,
    timeoutMs,
    load: () => new Date(5),
    bloom: { ids: () => ['1'], expectedIds: 10 },
    hotSet: { refill: () => [] },
    writeBack: { write: ([{ value }]) => written(value), everyMs: 5 },
  });
  try {
    expect(await cache.get('1')).toEqual(new Date(5));
    for (const value of ['first flush', 'second flush']) {
      const flushed = new Promise((resolve) => (written = resolve));
      await cache.set('2', value);
      expect(await flushed).toBe(value);
    }
    await cache.close();

    const options = { signal: new AbortController().signal };
    expect(await createLocks(redis, { timeoutMs }).withLock('l', options, () => 'done')).toBe('done');

    const queue = createDelayQueue(redis, { name: 'q', timeoutMs });
    await queue.add(Buffer.from('job'));
    let worker;
    expect(String(await new Promise((resolve) => (worker = queue.consume(resolve))))).toBe('job');
    await worker.close();

    await redis.rpush('list', 1, 2, 3);
    expect(await deleteInBatches(redis, 'list', { batchSize: 1, pauseMs: 1, timeoutMs })).toBe(3);
  } finally {
    redis.disconnect();
  }
}, 50_000);
