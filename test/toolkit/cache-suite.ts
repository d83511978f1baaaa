import { expect, test } from 'vitest';
import { createCache, UnstorableValueError } from '../../src/toolkit/index.ts';
import { call, Database, gate, timeoutMs, uniqueName, until } from './fixtures.ts';

export function cacheSuite(client) {
  /** Each cache from `open` shares nothing with the others but Redis, like one in another process. */
  function setUp(rows, shared = {}) {
    const name = uniqueName();
    const db = new Database(rows);
    const open = (options = {}) =>
      createCache(client(), { name, ttlMs: 600_000, load: db.load, timeoutMs, leaseMs: 60_000, ...shared, ...options });
    return { db, open, cache: open(), keyOf: (id) => `cache:${name}:{${id}}` };
  }

  test('loads once, and again after an invalidation', async () => {
    const user = { name: 'Zoë ☃', born: new Date(5), tags: new Set(['|', ',']) };
    const { db, cache, open } = setUp({ 1: user });
    expect([await cache.get('1'), await cache.get('1'), await open().get('1')]).toStrictEqual([user, user, user]);
    db.rows.set('1', 'changed');
    await cache.invalidate('1');
    expect(await cache.get('1')).toBe('changed');
    expect(cache.stats()).toMatchObject({ hits: 1, misses: 2, loads: 2 });
    expect(db.loads).toBe(2);
  });

  test('keeps falsy values for the whole TTL, and absences briefly', async () => {
    const { db, cache, keyOf } = setUp(
      { zero: 0, empty: '', no: false, dash: '-', nothing: null },
      { missTtlMs: 60_000 },
    );
    const ids = ['zero', 'empty', 'no', 'dash', 'nothing', 'absent'];
    for (const _ of [1, 2]) expect(await cache.getMany(ids)).toEqual([0, '', false, '-', null, undefined]);
    expect(db.loads).toBe(6);
    const lives = await Promise.all(ids.map((id) => call(client(), 'pttl', keyOf(id))));
    expect(lives.map((life) => life > 60_000)).toEqual([true, true, true, true, false, false]);
  });

  test('takes any text for an id', async () => {
    const ids = ['', '}', '{a}', 'a b\r\n', '*', '__proto__', '😀'];
    const { cache, open } = setUp({}, { load: (id) => `<${id}>` });
    await cache.getMany(ids);
    expect(await open({ load: () => 'reloaded' }).getMany(ids)).toEqual(ids.map((id) => `<${id}>`));
  });

  test('spreads expiry over the last tenth of the TTL', async () => {
    const { cache, keyOf } = setUp({}, { ttlMs: 100_000_000, load: () => 1 });
    const ids = Array.from({ length: 40 }, (_, id) => String(id));
    await cache.getMany(ids);
    const lives = await Promise.all(ids.map((id) => call(client(), 'pttl', keyOf(id))));
    expect(Math.max(...lives)).toBeLessThanOrEqual(100_000_000);
    expect(Math.min(...lives)).toBeGreaterThan(89_900_000);
    expect(Math.max(...lives) - Math.min(...lives)).toBeGreaterThan(4_000_000);
  });

  test('concurrent misses share one load, and each gets its own copy', async () => {
    const { db, open } = setUp({ 1: { n: 1 } });
    const caches = [open(), open(), open()];
    const load = db.holdNextLoad();
    const reads = Promise.all(Array.from({ length: 60 }, (_, n) => caches[n % 3].get('1')));
    await until(() => caches.every((cache) => cache.stats().misses === 20));
    load.open();
    const values = await reads;
    expect(values).toEqual(Array(60).fill({ n: 1 }));
    expect(new Set(values).size).toBe(60);
    expect(db.loads).toBe(1);
  });

  test('a load that began before an invalidation cannot store', async () => {
    const { db, cache, open } = setUp({ 1: 'old' });
    const load = db.holdNextLoad();
    const slow = cache.get('1');
    await load.reached;
    db.rows.set('1', 'new');
    await open().invalidate('1');
    load.open();
    expect(await slow).toBe('old');
    expect(await open().get('1')).toBe('new');
  });

  test('a read after an invalidation elsewhere does not join the older load in its own process', async () => {
    const { db, cache, open } = setUp({ 1: 'old' });
    const load = db.holdNextLoad();
    const slow = cache.get('1');
    await load.reached;
    db.rows.set('1', 'new');
    await open().invalidate('1');
    expect(await cache.get('1')).toBe('new');
    load.open();
    await slow;
    expect(await cache.get('1')).toBe('new');
  });

  test("a loader's error reaches its callers, is not cached, and frees the lease", async () => {
    const failure = new Error('database is down');
    const { open } = setUp({ 1: 'fine' }, { leaseMs: 3_600_000 });
    const broken = open({ load: () => Promise.reject(failure) });
    const results = await Promise.allSettled([broken.get('1'), broken.get('1')]);
    expect(results.map(({ reason }) => reason)).toEqual([failure, failure]);
    await expect(open({ load: () => ({ run() {} }) }).get('1')).rejects.toThrow(UnstorableValueError);
    expect(await open().get('1')).toBe('fine');
  });

  test('a read late in the life of an entry gets it at once, and refreshes it once', async () => {
    const { db, cache, open } = setUp({ 1: 'old' }, { neverExpire: true });
    await open({ ttlMs: 1 }).get('1');
    db.rows.set('1', 'new');
    const load = db.holdNextLoad();
    await until(async () => (await cache.get('1')) === 'old' && db.loads === 2);
    expect([await cache.get('1'), await open().get('1')]).toEqual(['old', 'old']);
    load.open();
    await until(async () => (await cache.get('1')) === 'new');
    expect(db.loads).toBe(2);
  });

  test('serves an expired value when the source fails, but never an invalidated one', async () => {
    const { open } = setUp({ 1: 'old' }, { ttlMs: 1, staleIfErrorMs: 600_000, refreshAhead: 0 });
    await open().get('1');
    const errors = [];
    const broken = open({ load: () => Promise.reject(new Error('down')), onError: (error) => errors.push(error) });
    await until(async () => (await broken.get('1')) === 'old' && broken.stats().staleServed > 0);
    expect(errors[0].message).toBe('down');

    const load = gate();
    const failing = open({ load: () => load.pass().then(() => Promise.reject(new Error('down'))) }).get('1');
    await load.reached;
    await broken.invalidate('1');
    load.open();
    await expect(failing).rejects.toThrow('down');
  });

  test('getMany loads its misses in one batch, under the same leases', async () => {
    const batches = [];
    const batch = gate();
    const loadMany = async (ids) => {
      batches.push(ids);
      await batch.pass();
      return new Map(ids.filter((id) => id !== 'none').map((id) => [id, 'batched']));
    };
    const { cache } = setUp({ a: 'single', c: 'new' }, { loadMany, isValidId: (id) => id !== 'bad' });
    await cache.get('a');
    const values = cache.getMany(['b', 'a', 'none', 'bad', 'b', 'c']);
    await batch.reached;
    await cache.invalidate('c');
    batch.open();
    expect(await values).toEqual(['batched', 'single', undefined, undefined, 'batched', 'batched']);
    expect([await cache.get('b'), await cache.get('c'), await cache.getMany([])]).toEqual(['batched', 'new', []]);
    expect(batches).toEqual([['b', 'none', 'c']]);
    expect(cache.stats().invalid).toBe(1);
  });

  test('the hot set drops its coldest ids, and refills with loaded ones', async () => {
    const { open, keyOf } = setUp({}, { load: (id) => (id === 'gone' ? undefined : id) });
    await using used = open({ hotSet: { size: 5, everyMs: 3_600_000, refill: () => [] } });
    for (const id of ['a', 'b', 'c', 'gone', 'd', 'e', 'f', 'b']) await used.get(id);
    expect(await used.hotIds()).toEqual(['b', 'f', 'e', 'd', 'c']);

    const counts = [];
    const turn = gate();
    const refill = (count) => turn.pass().then(() => counts.push(count) && ['x', 'gone']);
    const turning = open({ hotSet: { size: 5, drop: 2, everyMs: 10, refill } });
    await turn.reached;
    turn.open();
    await turning.close();
    expect(counts).toEqual([2]);
    expect(await used.hotIds()).toEqual(['b', 'f', 'e', 'x']);
    expect(await call(client(), 'exists', keyOf('x'))).toBe(1);
  });
}
