import { describe, expect, onTestFinished, test } from 'vitest';
import { createServer } from '../../src/index.ts';
import * as toolkit from '../../src/toolkit/index.ts';
import { keysOfLock } from '../../src/toolkit/locks/lock-node.ts';
import { standaloneClient } from './deployments.ts';
import { FaultyProxy } from './faulty-proxy.ts';
import { Database, gate, timeoutMs, until } from './fixtures.ts';

const { createCache, createDelayQueue, createLocks, deleteInBatches, RedisUnreachableError } = toolkit;
const HOUR_MS = 3_600_000;
const EMPTY = { waiting: 0, running: 0, dead: 0 };
const numbers = (count) => Array.from({ length: count }, (_, n) => n);
const isClaim = (words) => words.includes('first') || words.includes('again');

/** `server` is the direct way to the data, and `redis` a client behind the proxy. */
async function start(kind = 'ioredis') {
  const server = await createServer();
  const proxy = await FaultyProxy.start(server.port);
  const { redis, close } = await standaloneClient(kind, proxy.port);
  onTestFinished(() => Promise.all([close(), proxy.close(), server.close()]));
  return { server, proxy, redis };
}

const openQueue = (redis, options) => createDelayQueue(redis, { name: 'q', timeoutMs, ...options });
const openCache = (redis, db, options) =>
  createCache(redis, {
    name: 'c',
    ttlMs: HOUR_MS,
    leaseMs: HOUR_MS,
    load: db.load,
    timeoutMs,
    onError() {},
    ...options,
  });
const writeBackTo = (db) => ({
  write: (entries) => entries.map(({ id, value }) => db.rows.set(id, value)),
  everyMs: HOUR_MS,
});

async function addDeadLetters(queue, count) {
  for (const n of numbers(count)) await queue.add(n);
  const worker = queue.consume(() => Promise.reject(new Error('no')), { maxAttempts: 1, onError() {} });
  await until(async () => (await queue.counts()).dead === count);
  await worker.close();
}

// ioredis sends a command again when its connection breaks, and node-redis rejects it.
describe.each(['ioredis', 'node-redis'])('with %s', (kind) => {
  test.each(['lose reply', 'delay'])('a call to a queue counts once, despite %s and a later copy', async (fate) => {
    const { server, proxy, redis } = await start(kind);
    await addDeadLetters(openQueue(server), 9);
    const queue = openQueue(redis);
    await queue.cancel('absent');
    const struck = async (call) => (await Promise.all([proxy.strike(fate), call()]))[1];
    await struck(() => queue.discardDeadLetters(3));
    expect(await struck(() => queue.retryDeadLetters(2))).toBe(2);
    expect(await struck(() => queue.addIfAbsent('old', { id: 'x' }))).toBe(true);
    expect(await struck(() => queue.cancel('x'))).toBe(true);
    await queue.add('cancelled', { id: 'y' }).then(queue.cancel);
    await queue.add('new', { id: 'x' });
    await proxy.replay(proxy.scripts);
    expect(await queue.counts()).toEqual({ waiting: 3, running: 0, dead: 4 });
    expect(await server.call('HMGET', 'queue:{q}:payloads', 'x', 'y')).toEqual(['j"new"', null]);
  });

  test.each(['lose reply', 'delay'])('each job runs once, despite %s at any step of its worker', async (fate) => {
    const { server, proxy, redis } = await start(kind);
    for (const n of numbers(6)) await openQueue(server).add(n, { id: `job ${n}` });
    const steps = new Set();
    // A step is told by its job or receipt and its number of words, since a deadline differs between tries.
    proxy.fateOf = (words) => (steps.size < steps.add(`${words[6]} ${words.length}`).size ? fate : 'pass');
    const seen = [];
    const options = { maxAttempts: 1, concurrency: 2, visibilityMs: HOUR_MS, pollMs: 5, onError() {} };
    const worker = openQueue(redis).consume((n, { attempt }) => seen.push([n, attempt]), options);
    await until(async () => (await server.call('EXISTS', 'queue:{q}:due')) === 0);
    await worker.close();
    expect([seen.sort(), await openQueue(server).counts()]).toEqual([numbers(6).map((n) => [n, 1]), EMPTY]);
  });

  test('an outage turns no job into a dead letter, and a call that timed out stays undone', async () => {
    const { server, proxy, redis } = await start(kind);
    const queue = openQueue(redis, { timeoutMs: 100 });
    const seen = [];
    const errors = [];
    const options = {
      maxAttempts: 1,
      concurrency: 5,
      visibilityMs: HOUR_MS,
      pollMs: 5,
      onError: (e) => errors.push(e),
    };
    const worker = queue.consume((n) => seen.push(n), options);
    await until(() => proxy.scripts.length > 3);
    proxy.isDown = true;
    proxy.breakConnections();
    errors.length = 0;
    for (const n of numbers(12)) await openQueue(server).add(n);
    await expect(queue.add('timed out')).rejects.toThrow(RedisUnreachableError);
    await until(() => errors.length >= 3);
    proxy.isDown = false;
    await until(async () => (await server.call('EXISTS', 'queue:{q}:due')) === 0);
    await worker.close();
    expect([seen.sort((a, b) => a - b), await openQueue(server).counts()]).toEqual([numbers(12), EMPTY]);
  });

  test.each([0, 1])('a lock is held throughout and then free, though reply %i is lost', async (lost) => {
    const { server, proxy, redis } = await start(kind);
    const locks = createLocks(redis, { timeoutMs });
    await locks.withLock('other', {}, () => {});
    let step = 0;
    const struck = proxy.strike('lose reply', () => step++ === lost);
    expect(await locks.withLock('l', { ttlMs: HOUR_MS, waitMs: timeoutMs }, () => 'done')).toBe('done');
    await struck;
    await proxy.replay(proxy.scripts.slice(0, -1));
    await proxy.replay(proxy.scripts.toReversed());
    expect(await server.call('EXISTS', keysOfLock('l')[0])).toBe(0);
  });

  test.each(['lose reply', 'delay'])('a pending write cannot undo a newer one, despite %s', async (fate) => {
    const { proxy, redis } = await start(kind);
    const db = new Database();
    await using cache = openCache(redis, db, { writeBack: writeBackTo(db) });
    await Promise.all([proxy.strike(fate, (words) => words.includes('j"old"')), cache.set('1', 'old')]);
    const old = [...proxy.scripts];
    await cache.set('1', 'new');
    await proxy.replay(old);
    await cache.flush();
    expect(db.rows.get('1')).toBe('new');
  });

  test('a lease whose grant was lost holds up no reader', async () => {
    const { server, proxy, redis } = await start(kind);
    const db = new Database({ 1: 'value' });
    const struck = proxy.strike('lose reply', (words) => words.includes('fill'));
    expect(await openCache(redis, db).get('1')).toBe('value');
    await struck;
    expect(await openCache(server, db).get('1')).toBe('value');
  });
});

describe('a worker whose claim gets no reply', () => {
  /** Leaves the proxy down, and the job claimed. */
  async function loseClaim() {
    const { server, proxy, redis } = await start('node-redis');
    await openQueue(server).add('job');
    const failure = gate();
    const options = { maxAttempts: 1, visibilityMs: HOUR_MS, onError: () => void failure.pass() };
    const worker = openQueue(redis).consume(() => expect.unreachable(), options);
    await proxy.strike('lose reply', isClaim);
    proxy.isDown = true;
    await failure.reached;
    await worker.close();
    const seen = [];
    const rival = openQueue(server).consume((job, { attempt }) => seen.push([job, attempt]), { maxAttempts: 1 });
    onTestFinished(() => rival.close());
    return { server, proxy, seen };
  }

  test('uses up no attempt', async () => {
    const { server, seen } = await loseClaim();
    server.clock.advance(HOUR_MS);
    await until(() => seen.length > 0);
    expect(seen).toEqual([['job', 1]]);
  });

  test('gives the job back when it closes', async () => {
    const { proxy, seen } = await loseClaim();
    proxy.isDown = false;
    await until(() => seen.length > 0);
    expect(seen).toEqual([['job', 1]]);
  });
});

test.each(['ioredis', 'node-redis'])('with %s, an attempt that was counted reaches the handler', async (kind) => {
  const { server, proxy, redis } = await start(kind);
  const direct = openQueue(server);
  await direct.add('job', { id: 'x' });
  const seen = [];
  const options = { maxAttempts: 1, visibilityMs: 10_000, pollMs: 5, onError() {} };
  const confirmed = proxy.strike('lose reply', (words) => words.includes('x'));
  const worker = openQueue(redis).consume((job) => seen.push(job), options);
  await confirmed;
  proxy.isDown = true;
  await until(() => server.call('HEXISTS', 'queue:{q}:attempts', 'x'));
  server.clock.advance(10_001);
  const rival = direct.consume(() => seen.push('by the rival'), options);
  await until(async () => (await direct.counts()).dead === 1);
  proxy.isDown = false;
  await Promise.all([worker.close(), rival.close()]);
  expect(seen).toEqual(['job']);
});

test('a big key is counted right though every other reply is lost', async () => {
  const { server, proxy, redis } = await start();
  await server.call('RPUSH', 'big', ...numbers(25));
  let count = 0;
  proxy.fateOf = () => (count++ % 2 ? 'pass' : 'lose reply');
  expect([await deleteInBatches(redis, 'big', { batchSize: 10, timeoutMs }), await server.call('DBSIZE')]).toEqual([
    25, 0,
  ]);
});

describe('a late copy', () => {
  test('of a claim does not let an invalidated load store', async () => {
    const { proxy, redis } = await start();
    const db = new Database({ 1: 'old' });
    const cache = openCache(redis, db);
    const load = db.holdNextLoad();
    const slow = cache.get('1');
    await load.reached;
    db.rows.set('1', 'new');
    await cache.invalidate('1');
    await proxy.replay(proxy.scripts);
    load.open();
    await slow;
    expect(await redis.get('cache:c:{1}')).not.toContain('old');
  });

  test("of a write's lease does not let it store over a newer write", async () => {
    const { server, proxy, redis } = await start();
    const db = new Database();
    const stall = gate();
    const slow = openCache(redis, db, { write: stall.pass }).set('1', 'old');
    await stall.reached;
    await openCache(server, db, { write: (id, value) => db.rows.set(id, value) }).set('1', 'new');
    await proxy.replay(proxy.scripts);
    stall.open();
    await slow;
    expect(await openCache(server, db).get('1')).toBe('new');
  });

  test('of a failed flush hides no write from the next', async () => {
    const { server, proxy, redis } = await start();
    const db = new Database();
    const failing = openCache(redis, db, {
      writeBack: { write: () => Promise.reject(new Error('no')), everyMs: HOUR_MS },
    });
    for (const id of 'ab') await failing.set(id, id);
    await expect(failing.flush()).rejects.toThrow('no');
    const postponements = proxy.scripts.filter((script) => script.includes('\r\na\r\n$0\r\n'));
    const write = (entries) => proxy.replay(postponements).then(() => writeBackTo(db).write(entries));
    await openCache(server, db, { writeBack: { write, batchSize: 1, everyMs: HOUR_MS } }).close();
    expect([postponements.length > 0, [...db.rows.keys()]]).toEqual([true, ['a', 'b']]);
  });

  test("of a build's start does not pass half a filter for a whole one", async () => {
    const { server, proxy, redis } = await start();
    const db = new Database(Object.fromEntries(numbers(300).map((n) => [n, n])));
    const scan = gate();
    const listed = gate();
    async function* ids() {
      yield* db.rows.keys();
      await scan.pass();
      listed.pass();
    }
    const cache = openCache(redis, db, { bloom: { ids, expectedIds: 1000 } });
    await cache.get('absent');
    await scan.reached;
    await server.call('DEL', 'bloom:{c}:draft');
    await proxy.replay(
      proxy.scripts.slice(0, -1).filter((script) => script.includes('bloom:') && script.length < 4000),
    );
    expect(await server.call('EXISTS', 'bloom:{c}:draft')).toBe(1);
    scan.open();
    await listed.reached;
    await cache.close();
    expect(await server.call('EXISTS', 'bloom:{c}:live')).toBe(0);
  });

  test('of any step starts nothing once the time limit has passed', async () => {
    const { server, proxy, redis } = await start();
    const db = new Database({ 1: 'value' });
    await server.call('RPUSH', 'big', ...numbers(5));
    await deleteInBatches(redis, 'big', { batchSize: 2, timeoutMs });
    await openCache(redis, db).get('1');
    await openCache(redis, db, { writeBack: writeBackTo(db) }).set('2', 'value');
    await openQueue(redis).add('job');
    await createLocks(redis, { timeoutMs }).withLock('l', {}, () => {});
    await server.call('FLUSHALL');
    await server.call('RPUSH', 'big', 'new');
    server.clock.advance(timeoutMs + 1);
    await proxy.replay(proxy.scripts);
    expect((await server.call('KEYS', '*')).sort()).toEqual(['big', keysOfLock('l')[2]]);
  });
});

test("calls go on when the server's clock jumps, and their records are forgotten", async () => {
  await using server = await createServer();
  const queue = openQueue(server, { timeoutMs: 20_000 });
  for (const n of numbers(5)) {
    expect(await queue.addIfAbsent(n, { id: String(n) })).toBe(true);
    server.clock.advance(25_000);
  }
  expect(await server.call('ZCARD', 'queue:{q}:calls')).toBeLessThanOrEqual(2);
  server.clock.advance(25_000);
  expect(await server.call('EXISTS', 'queue:{q}:calls')).toBe(0);
});
