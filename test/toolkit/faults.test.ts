import { Redis } from 'ioredis';
import { createClient, createClientPool, RESP_TYPES } from 'redis';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createServer } from '../../src/index.ts';
import * as toolkit from '../../src/toolkit/index.ts';
import { keysOfLock } from '../../src/toolkit/locks/lock-node.ts';
import { Database, gate, timeoutMs, until } from './fixtures.ts';

const { createCache, createDelayQueue, createLocks, LockBusyError, LockLostError, RedisUnreachableError } = toolkit;

/** An embedded server, and a client of it that records commands and can be cut off or held up. */
async function start(config) {
  const server = await createServer({ config, clock: 'fake-timers' });
  onTestFinished(() => server.close());
  const redis = {
    connect: () => server.connect(),
    sent: [],
    hold: undefined,
    async call(...command) {
      redis.sent.push(command[0]);
      await redis.hold;
      return server.call(...command);
    },
  };
  return { server, redis };
}

/** Takes over time for the toolkit and the server alike. `pass` moves it in steps, so that replies come in between. */
function controlTime() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'] });
  return async (durationMs) => {
    for (let passedMs = 0; passedMs < durationMs; passedMs += 50) {
      vi.advanceTimersByTime(50);
      for (let turn = 0; turn < 6; turn++) await new Promise(setImmediate);
    }
  };
}
afterEach(() => vi.useRealTimers());

const never = new Promise(() => {});

describe('the cache', () => {
  test('answers a hit with one GET', async () => {
    const { redis } = await start();
    const cache = createCache(redis, { name: 'c', ttlMs: 600_000, load: () => 1, timeoutMs });
    await cache.get('1');
    redis.sent = [];
    await cache.get('1');
    expect(redis.sent).toEqual(['get']);
  });

  test("keeps a slow loader's lease, and gives up on one that hangs", async () => {
    const { server } = await start();
    const pass = controlTime();
    const signals = [];
    const load = (_, { signal }) => signals.push(signal) && never;
    const read = createCache(server, { name: 'c', ttlMs: 1000, leaseMs: 1000, loadTimeoutMs: 5000, load }).get('1');
    const failure = read.catch((error) => error);
    await pass(4000);
    expect([await server.call('EXISTS', 'cache:c:{1}'), signals[0].aborted]).toEqual([1, false]);
    await pass(1500);
    expect((await failure).message).toContain('loadTimeoutMs');
    expect([await server.call('EXISTS', 'cache:c:{1}'), signals[0].aborted]).toEqual([0, true]);
  });

  test('refreshes a hot key before it expires, by default', async () => {
    const { server } = await start();
    const pass = controlTime();
    const db = new Database({ 1: 'value' });
    const cache = createCache(server, { name: 'c', ttlMs: 2000, load: db.load });
    for (let reads = 0; reads < 100; reads++) await cache.get('1').then(() => pass(50));
    expect(cache.stats()).toMatchObject({ misses: 1, hits: 99 });
    expect(db.loads).toBeGreaterThanOrEqual(3);
    expect(db.loads).toBeLessThanOrEqual(4);
  });

  test('serves stale values only for staleIfErrorMs, and keeps a neverExpire entry without a TTL', async () => {
    const { server } = await start();
    const pass = controlTime();
    const options = { name: 'c', ttlMs: 500, staleIfErrorMs: 1000, onError() {} };
    await createCache(server, { ...options, load: () => 'old' }).get('1');
    await createCache(server, { ...options, load: () => 'old', neverExpire: true }).get('2');
    const broken = createCache(server, { ...options, load: () => Promise.reject(new Error('down')) });
    await pass(1000);
    expect(await broken.get('1')).toBe('old');
    await pass(600);
    await expect(broken.get('1')).rejects.toThrow('down');
    expect([await broken.get('2'), await broken.close(), await server.call('PTTL', 'cache:c:{2}')]).toEqual([
      'old',
      undefined,
      -1,
    ]);
  });

  test("judges age by the server's clock, not this machine's", async () => {
    await using server = await createServer({ clock: 'frozen' });
    const open = (value) =>
      createCache(server, { name: 'c', ttlMs: 600_000, staleIfErrorMs: 600_000, load: () => value, timeoutMs });
    await open('old').get('1');
    await server.clock.advance(700_000);
    expect(await open('new').get('1')).toBe('new');
  });

  test('lets about the stated share of absent ids through its filter', async () => {
    const { server } = await start();
    const ids = Array.from({ length: 500 }, (_, id) => String(id));
    const bloom = { ids: () => ids, expectedIds: ids.length };
    await using cache = createCache(server, {
      name: 'c',
      ttlMs: 600_000,
      load: () => 1,
      bloom,
      timeoutMs,
      leaseMs: 60_000,
    });
    await until(() => cache.get(`warm ${Math.random()}`).then((value) => value === undefined));
    expect(await cache.getMany(ids)).not.toContain(undefined);
    expect((await cache.getMany(ids.map((id) => `no ${id}`))).filter(Boolean).length).toBeLessThan(13);
  });

  test('drops a filter that missed an id during an outage', async () => {
    const { server, redis } = await start();
    const pass = controlTime();
    const db = new Database({ 1: 'value' });
    const bloom = { ids: () => db.rows.keys(), expectedIds: 1000 };
    const open = (client) => createCache(client, { name: 'c', ttlMs: 1000, load: db.load, bloom, onError() {} });
    await using cutOff = open(redis);
    await using other = open(server);
    for (let id = 0; other.stats().filtered === 0; id++) await other.get(`absent ${id}`);
    db.rows.set('2', 'new');
    redis.hold = never;
    await Promise.all([expect(cutOff.invalidate('2')).rejects.toThrow(RedisUnreachableError), pass(2500)]);
    redis.hold = undefined;
    expect(await cutOff.get('2')).toBe('new');
    await pass(4000);
    expect([await other.get('2'), other.stats().hits]).toEqual(['new', 0]);
  });

  test('lets reads go on past a write that hangs, and is right when the write ends', async () => {
    const { server } = await start();
    const pass = controlTime();
    const db = new Database({ 1: 'old' });
    const stall = gate();
    const write = (id, value) => stall.pass().then(() => db.rows.set(id, value));
    const cache = createCache(server, {
      name: 'c',
      ttlMs: 600_000,
      leaseMs: 500,
      loadTimeoutMs: 1000,
      load: db.load,
      write,
    });
    const written = cache.set('1', 'new');
    await pass(2000);
    expect(await cache.get('1')).toBe('old');
    stall.open();
    await written;
    expect(await cache.get('1')).toBe('new');
  });

  test.each(['ioredis', 'node-redis'])('reads the source while Redis is down, with %s', async (kind) => {
    const { server } = await start();
    const redis = (kind === 'ioredis' ? new Redis(server.url) : createClient({ url: server.url })).on(
      'error',
      () => {},
    );
    await (kind === 'ioredis' ? redis.ping() : redis.connect());
    onTestFinished(() => (kind === 'ioredis' ? redis.disconnect() : redis.destroy()));
    await server.close();
    const db = new Database({ 1: 'value' });
    const open = (options) =>
      createCache(redis, { name: 'c', ttlMs: 1000, load: db.load, timeoutMs: 50, onError() {}, ...options });
    const cache = open();
    const load = db.holdNextLoad();
    const reads = Promise.all([cache.get('1'), cache.get('1'), cache.getMany(['1'])]);
    await until(() => cache.stats().bypassed === 3);
    load.open();
    expect([await reads, db.loads]).toEqual([['value', 'value', ['value']], 1]);

    const refused = [
      cache.invalidate('1'),
      open({ whenDown: 'throw' }).get('1'),
      open({ write: () => db.rows.clear() }).set('1', 'unwritten'),
      open({ writeBack: { write() {}, everyMs: 3_600_000 } }).get('1'),
      createLocks(redis, { timeoutMs: 50 }).acquire('l', { waitMs: 100 }),
      createDelayQueue(redis, { name: 'q', timeoutMs: 50 }).add(1),
    ];
    await Promise.all(refused.map((use) => expect(use).rejects.toThrow(RedisUnreachableError)));
    await expect(refused[0]).rejects.toMatchObject({ code: 'RESPITE_REDIS_UNREACHABLE' });
    await expect(cache.get(1)).rejects.toMatchObject({ code: 'RESPITE_INVALID_ARGUMENT' });
    expect(db.rows.size).toBe(1);
  });

  test('does not take a refusal for an outage', async () => {
    const { server } = await start();
    await server.call('LPUSH', 'cache:c:{1}', 'foreign');
    await expect(createCache(server, { name: 'c', ttlMs: 1000, load: () => 1 }).get('1')).rejects.toThrow(/^WRONGTYPE/);
  });
});

describe('a lock', () => {
  test('is renewed while its work runs, and aborts before it can lapse once Redis is cut off', async () => {
    const { server, redis } = await start();
    const pass = controlTime();
    const lock = await createLocks(redis).acquire('l', { ttlMs: 1000 });
    await pass(3000);
    expect(lock.signal.aborted).toBe(false);
    redis.hold = never;
    while (!lock.signal.aborted) await pass(50);
    expect(lock.signal.reason).toBeInstanceOf(LockLostError);
    await expect(createLocks(server).acquire('l')).rejects.toThrow(LockBusyError);
    await Promise.all([expect(lock.release()).rejects.toThrow(LockLostError), pass(2500)]);
  });

  test('is not handed out when the grant used up its time', async () => {
    const { server, redis } = await start();
    const pass = controlTime();
    const delay = gate();
    redis.hold = delay.pass();
    const refusal = expect(createLocks(redis).acquire('l', { ttlMs: 500 })).rejects.toThrow(/used up/);
    await pass(500);
    delay.open();
    await refusal;
    expect(await server.call('EXISTS', keysOfLock('l')[0])).toBe(0);
  });

  test('is released on a node that grants it after the time limit', async () => {
    const nodes = await Promise.all([start(), start(), start()]);
    const pass = controlTime();
    const locks = createLocks(nodes.map(({ redis }) => redis));
    await locks.withLock('l', {}, () => pass(50));
    const delay = gate();
    for (const { redis } of nodes.slice(1)) redis.hold = delay.pass();
    await Promise.all([expect(locks.acquire('l')).rejects.toThrow('2 of 3 Redis nodes are unreachable'), pass(1000)]);
    delay.open();
    await pass(50);
    for (const { server } of nodes) expect(await server.call('EXISTS', keysOfLock('l')[0])).toBe(0);
  });

  test('refuses a Redlock with one evicting node', async () => {
    const nodes = await Promise.all([start(), start(), start({ maxmemory: '1gb', 'maxmemory-policy': 'allkeys-lfu' })]);
    const locks = createLocks(
      nodes.map(({ server }) => server),
      { timeoutMs },
    );
    await expect(locks.acquire('l')).rejects.toThrow(/allkeys-lfu/);
  });

  test('stops being waited for when the signal aborts', async () => {
    const locks = createLocks((await start()).server, { timeoutMs });
    await using _ = await locks.acquire('l', { ttlMs: 600_000 });
    await expect(locks.acquire('l', { waitMs: Infinity, signal: AbortSignal.timeout(20) })).rejects.toThrow(/timeout/);
  });
});

describe('a worker', () => {
  test('keeps a slow job to itself, and is told before it loses it', async () => {
    const { server, redis } = await start();
    const pass = controlTime();
    const signals = [];
    const work = gate();
    const consume = (client) =>
      createDelayQueue(client, { name: 'q' }).consume((_, { signal }) => signals.push(signal) && work.pass(), {
        ...{ visibilityMs: 1000, maxAttempts: 1, pollMs: 100, onError() {} },
      });
    const queue = createDelayQueue(server, { name: 'q' });
    await queue.add('job');
    const first = consume(redis);
    await work.reached;
    const second = consume(server);
    await pass(3000);
    expect([signals[0].aborted, await queue.counts()]).toEqual([false, { waiting: 0, running: 1, dead: 0 }]);
    redis.hold = never;
    while (!signals[0].aborted) await pass(50);
    expect((await queue.counts()).dead).toBe(0);
    await pass(500);
    expect(await queue.deadLetters()).toMatchObject([{ payload: 'job', error: 'The worker stopped answering' }]);
    await queue.discardDeadLetters(1);
    expect(await queue.deadLetters()).toEqual([]);
    work.open();
    await Promise.all([first.close(), second.close(), pass(2500)]);
  });

  test('asks about once a second while idle, and outlives an outage and a throwing onError', async () => {
    const { server, redis } = await start();
    const pass = controlTime();
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const seen = [];
    const onError = () => Promise.reject(new Error('logger broke'));
    await using _ = createDelayQueue(redis, { name: 'q' }).consume((job) => seen.push(job), { onError });
    await pass(1000);
    redis.sent = [];
    await pass(3000);
    expect(redis.sent.length).toBeLessThanOrEqual(5);
    redis.hold = never;
    await createDelayQueue(server, { name: 'q' }).add('job');
    await pass(4000);
    redis.hold = undefined;
    await pass(4000);
    expect([seen, warn.mock.calls.length]).toEqual([['job'], 1]);
  });
});

test.each([
  ['ioredis on RESP2 with numbers as strings', (url) => new Redis(url, { protocol: 2, stringNumbers: true })],
  [
    'ioredis, lazy and with auto-pipelining',
    (url) => new Redis(url, { lazyConnect: true, enableAutoPipelining: true }),
  ],
  ['a node-redis pool', (url) => createClientPool({ url }).connect()],
  [
    'node-redis set to give Buffers',
    (url) => createClient({ url, commandOptions: { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } } }).connect(),
  ],
])('works with %s, also after SCRIPT FLUSH', async (_, connect) => {
  const { server } = await start();
  const redis = await connect(server.url);
  onTestFinished(() => (redis instanceof Redis ? redis.disconnect() : redis.destroy()));
  const cache = createCache(redis, { name: 'c', ttlMs: 600_000, load: (id) => id, timeoutMs });
  const queue = createDelayQueue(redis, { name: 'q', timeoutMs });
  const attempts = [];
  await using _worker = queue.consume((_, { attempt }) => attempts.push(attempt), { pollMs: 50 });
  for (const id of ['1', '2']) {
    expect([await cache.get(id), await cache.get(id)]).toEqual([id, id]);
    expect(await createLocks(redis, { timeoutMs }).withLock('l', {}, ({ token }) => token)).toBeTypeOf('number');
    await queue.add(id);
    await server.call('SCRIPT', 'FLUSH');
  }
  await until(() => attempts.length === 2);
  expect(attempts).toEqual([1, 1]);
});

test('big keys with binary names are found and deleted, in bounded steps even while they grow', async () => {
  const { server } = await start();
  const key = Buffer.from([0xff, 0, 0xfe]);
  const lengths = [];
  const growing = {
    async call(...command) {
      if (command[0] === 'evalsha') lengths.push(await server.call('RPUSH', key, ...'0123456789'));
      return server.call(...command);
    },
  };
  await server.call('RPUSH', key, ...'0123456789'.repeat(3));
  expect(await toolkit.findBigKeys(server, { minElements: 30 })).toMatchObject([{ key, type: 'list', length: 30 }]);
  expect(await toolkit.deleteInBatches(growing, key, { batchSize: 10 })).toBe(80);
  expect([lengths, await server.call('DBSIZE')]).toEqual([[40, 40, 40, 40, 40], 0]);
});
