// A process that uses the built toolkit as its parent tells it to, and can be killed or paused at it.
import { Redis } from 'ioredis';
import { createCache, createDelayQueue, createLocks } from 'respite/toolkit';

const [redis, ...lockNodes] = process.argv
  .slice(2)
  .map((port) => new Redis(Number(port), '127.0.0.1').on('error', () => {}));
const timeoutMs = 30_000;
const SHORT_LEASE_MS = 1000;

/** Tells the parent where this process is, and waits for its word. */
function stopAt(place) {
  process.send({ place });
  return new Promise((resolve) => process.once('message', resolve));
}

const roles = {
  async stampede(name) {
    const load = async () => {
      await redis.incr(`${name}:loads`);
      // The load lasts until every reader in every process has missed.
      await redis.duplicate().blpop(`${name}:finish`, 0);
      await redis.lpush(`${name}:finish`, 1);
      return 'value';
    };
    const cache = createCache(redis, { name, ttlMs: 600_000, load, timeoutMs, leaseMs: 60_000 });
    const reads = Promise.all(Array.from({ length: 250 }, () => cache.get('hot')));
    while (cache.stats().misses < 250) await redis.ping();
    process.send({ place: 'missed' });
    return reads;
  },
  load(name, leaseMs = SHORT_LEASE_MS) {
    const load = () => stopAt('load').then(() => 'old');
    return createCache(redis, { name, ttlMs: 600_000, load, timeoutMs, leaseMs }).get('1');
  },
  lock(name) {
    const options = { ttlMs: SHORT_LEASE_MS, waitMs: timeoutMs };
    return createLocks(redis, { timeoutMs }).withLock(name, options, ({ token }) => stopAt(token));
  },
  async flush(name) {
    const writeBack = { write: () => stopAt('write'), everyMs: 3_600_000 };
    const cache = createCache(redis, {
      name,
      ttlMs: 600_000,
      load() {},
      timeoutMs,
      leaseMs: SHORT_LEASE_MS,
      writeBack,
    });
    for (const id of ['a', 'b', 'c']) await cache.set(id, id.toUpperCase());
    await cache.flush();
  },
  consume(name) {
    createDelayQueue(redis, { name, timeoutMs }).consume(() => stopAt('handler'), { visibilityMs: SHORT_LEASE_MS });
  },
  async redlock(name, turns) {
    const locks = createLocks(lockNodes);
    for (let turn = 0; turn < turns; turn++) {
      await locks.withLock(name, { ttlMs: 20_000, waitMs: 50_000 }, async ({ token }) => {
        await redis.rpush(name, `enter ${token}`);
        await redis.rpush(name, `leave ${token}`);
      });
    }
  },
};

process.on('message', async ({ role, args }) => {
  if (role) process.send({ result: (await (async () => roles[role](...args))().catch((error) => error.name)) ?? null });
});
process.on('disconnect', () => process.exit());
process.send({ place: 'start' });
