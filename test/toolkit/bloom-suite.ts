import { expect, test } from 'vitest';
import { createCache } from '../../src/toolkit/index.ts';
import { call, Database, gate, timeoutMs, uniqueName, until } from './fixtures.ts';

export function bloomSuite(client) {
  function setUp() {
    const name = uniqueName();
    const db = new Database({ a: 1, b: 2 });
    const open = (bloom = {}, options = {}) =>
      createCache(client(), {
        ...{ name, ttlMs: 600_000, load: db.load, timeoutMs, leaseMs: 60_000, ...options },
        bloom: { expectedIds: 1000, falsePositiveRate: 1e-6, ids: () => [...db.rows.keys()], ...bloom },
      });
    /** Lists the ids as they are now, and stops before the end of the list. */
    const slowIds = (scan) =>
      async function* () {
        yield* [...db.rows.keys()];
        await scan.pass();
      };
    return { db, open, slowIds, live: `bloom:{${name}}:live`, draft: `bloom:{${name}}:draft` };
  }

  const untilFiltering = (cache) => until(() => cache.get(uniqueName()).then(() => cache.stats().filtered > 0));

  test('keeps absent ids from the source, and learns new ones', async () => {
    const { db, open } = setUp();
    await using cache = open();
    await untilFiltering(cache);
    db.loads = 0;
    expect(await cache.getMany(['x', 'a', 'y'])).toEqual([undefined, 1, undefined]);
    expect(db.loads).toBe(1);
    db.rows.set('x', 3);
    // A process that would size the filter differently still sets the right bits.
    await open({ expectedIds: 77 }).invalidate('x');
    expect(await cache.get('x')).toBe(3);
  });

  test('rejects no id while it is built, nor one that the build did not see', async () => {
    const { db, open, slowIds } = setUp();
    const scan = gate();
    await using cache = open({ ids: slowIds(scan) });
    expect(await cache.get('a')).toBe(1);
    await scan.reached;
    expect(await cache.get('b')).toBe(2);
    db.rows.set('late', 3);
    await open().invalidate('late');
    scan.open();
    await untilFiltering(cache);
    expect(await cache.get('late')).toBe(3);
  });

  test('an addition after an eviction does not pass for a whole filter', async () => {
    const { db, open, live } = setUp();
    await using cache = open();
    await untilFiltering(cache);
    await call(client(), 'del', live);
    db.rows.set('c', 3);
    await cache.invalidate('c');
    expect(await cache.getMany(['a', 'b', 'c'])).toEqual([1, 2, 3]);
  });

  test('a rebuild whose draft was evicted is not put in place', async () => {
    const { db, open, slowIds, live, draft } = setUp();
    await using cache = open();
    await untilFiltering(cache);
    const scan = gate();
    const rebuilder = open({ ids: slowIds(scan), rebuildMs: 1 });
    await until(() => rebuilder.get('x').then(() => call(client(), 'exists', draft)));
    await scan.reached;
    db.rows.set('late', 3);
    await cache.invalidate('late');
    const before = await call(client(), 'getrange', live, 0, 63);
    await call(client(), 'del', draft);
    scan.open();
    await rebuilder.close();
    expect(await call(client(), 'getrange', live, 0, 63)).toBe(before);
    expect(await cache.getMany(['a', 'late'])).toEqual([1, 3]);
  });

  test('passes an id that exists only as a pending write, and after its flush', async () => {
    const { db, open } = setUp();
    const write = (entries) => entries.map(({ id, value }) => db.rows.set(id, value));
    await using cache = open({}, { ttlMs: 1, writeBack: { write, everyMs: 3_600_000 } });
    await untilFiltering(cache);
    await cache.set('new', 3);
    const { misses } = cache.stats();
    await until(async () => expect(await cache.get('new')).toBe(3) && cache.stats().misses > misses);
    await cache.flush();
    expect(await cache.get('new')).toBe(3);
  });
}
