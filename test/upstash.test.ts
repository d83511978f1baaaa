import { Ratelimit } from '@upstash/ratelimit';
import { Redis } from '@upstash/redis';
import { createClient } from '@vercel/kv';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createServer } from '../src/index.ts';

async function start(options = {}) {
  const server = await createServer({ rest: true });
  onTestFinished(() => server.close());
  const settings = { url: server.restUrl, token: server.restToken, enableTelemetry: false, ...options };
  return { server, settings, redis: new Redis(settings) };
}

describe('@upstash/redis', () => {
  test.each([{}, { enableAutoPipelining: false }, { responseEncoding: false }])(
    'keeps values with %j',
    async (options) => {
      const { redis } = await start(options);
      const values = ['OK', 'héllo 😀\n', '', 42, -1.5, true, { a: [1, null] }];
      await Promise.all(values.map((value, i) => redis.set(`k${i}`, value)));
      expect(await Promise.all(values.map((_, i) => redis.get(`k${i}`)))).toEqual(values);
      expect(await redis.mget(...values.map((_, i) => `k${i}`), 'none')).toEqual([...values, null]);
      await redis.hset('user', { name: 'Ada', visits: 3 });
      expect(await redis.hgetall('user')).toEqual({ name: 'Ada', visits: 3 });
      await expect(redis.incr('user')).rejects.toThrow('WRONGTYPE');
    },
  );

  test('runs pipelines, transactions and scripts', async () => {
    const { redis } = await start();
    expect(await redis.pipeline().set('n', 1).lpop('n').incr('n').exec({ keepErrors: true })).toMatchObject([
      { result: 'OK' },
      { error: expect.stringContaining('WRONGTYPE') },
      { result: 2 },
    ]);
    const syncToken = redis.readYourWritesSyncToken;
    const transaction = redis.multi().zadd('z', { score: 1.5, member: 'a' }).zrange('z', 0, -1, { withScores: true });
    expect(await transaction.exec()).toEqual([1, ['a', 1.5]]);
    expect(redis.readYourWritesSyncToken).not.toBe(syncToken);
    expect(await redis.createScript("return {redis.call('GET', KEYS[1]), ARGV[1]}").exec(['n'], ['x'])).toEqual([
      2,
      'x',
    ]);
  });

  test('subscribes to channels and patterns, and unsubscribes', async () => {
    const { server, redis } = await start();
    const heard = [];
    const [channel, pattern] = [redis.subscribe('news'), redis.psubscribe('n*')];
    channel.on('message', (event) => heard.push(event));
    pattern.on('pmessage', (event) => heard.push(event));
    const subscribers = async () => (await server.call('CLIENT', 'LIST', 'TYPE', 'pubsub')).split('\n').length - 1;
    await expect.poll(subscribers).toBe(2);
    const message = { text: 'one,\ntwo' };
    expect(await redis.publish('news', message)).toBe(2);
    await expect.poll(() => heard.length).toBe(2);
    expect(heard).toContainEqual({ channel: 'news', message });
    expect(heard).toContainEqual({ pattern: 'n*', channel: 'news', message });
    await Promise.all([channel.unsubscribe(), pattern.unsubscribe()]);
    await expect.poll(subscribers).toBe(0);
  });

  test("scans with types, which is Upstash's own option and stays an error for Redis clients", async () => {
    const { server, redis } = await start();
    await redis.sadd('tags', 'a');
    expect(await redis.scan(0, { withType: true })).toEqual(['0', [{ key: 'tags', type: 'set' }]]);
    await expect(server.call('SCAN', 0, 'WITHTYPE')).rejects.toThrow('syntax error');
  });

  test('is refused with a wrong token', async () => {
    const { redis } = await start({ token: 'wrong' });
    await expect(redis.ping()).rejects.toThrow('WRONGPASS');
  });
});

describe('@upstash/ratelimit', () => {
  test.each([
    ['fixedWindow', [3, '1 d']],
    ['slidingWindow', [3, '1 d']],
    ['tokenBucket', [1, '1 d', 3]],
  ])('%s admits three of ten requests that come at once', async (algorithm, limits) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const { redis } = await start();
    const limiter = Ratelimit[algorithm](...limits);
    const ratelimit = new Ratelimit({ redis, limiter, analytics: true, ephemeralCache: false, timeout: 0 });
    const results = await Promise.all(Array.from({ length: 10 }, () => ratelimit.limit('user')));
    await Promise.all(results.map(({ pending }) => pending));
    expect(results.filter(({ success }) => success)).toHaveLength(3);
    expect(await redis.keys('*:events:*')).toHaveLength(1);
    await ratelimit.resetUsedTokens('user');
    expect(await ratelimit.getRemaining('user')).toMatchObject({ remaining: 3 });
  });
});

test('@vercel/kv stores values and iterates over them', async () => {
  const kv = createClient((await start()).settings);
  const keys = Array.from({ length: 200 }, (_, i) => `session:${i}`);
  await kv.mset(Object.fromEntries(keys.map((key) => [key, { key }])));
  const found = new Set();
  for await (const key of kv.scanIterator({ match: 'session:*' })) found.add(key);
  expect(found).toEqual(new Set(keys));
  expect(await kv.get('session:7')).toEqual({ key: 'session:7' });
});
