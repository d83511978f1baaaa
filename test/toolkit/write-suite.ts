import { expect, test } from 'vitest';
import { createCache } from '../../src/toolkit/index.ts';
import { call, Database, gate, timeoutMs, uniqueName } from './fixtures.ts';

export function writeSuite(client) {
  function setUp() {
    const name = uniqueName();
    const db = new Database({ 1: 'first' });
    const open = (options = {}) =>
      createCache(client(), { name, ttlMs: 600_000, load: db.load, timeoutMs, leaseMs: 60_000, ...options });
    const save = (entries) => entries.map(({ id, value }) => db.rows.set(id, value));
    const openBack = (write = save, options = {}) => open({ writeBack: { write, everyMs: 3_600_000, ...options } });
    return { name, db, open, openBack, save, write: (id, value) => db.rows.set(id, value) };
  }

  test('write-through writes the source in call order, and caches the last value', async () => {
    const { db, open, write } = setUp();
    const cache = open({ write });
    await Promise.all(['a', 'b', 'c'].map((value) => cache.set('1', value)));
    expect([db.rows.get('1'), await open().get('1'), db.loads]).toEqual(['c', 'c', 0]);
  });

  test.each(['before', 'after'])('a write that stalls %s its commit cannot leave the cache wrong', async (when) => {
    const { db, open, write } = setUp();
    const stall = gate();
    const slowWrite = async (id, value) => {
      if (when === 'after') write(id, value);
      await stall.pass();
      if (when === 'before') write(id, value);
    };
    const slow = open({ write: slowWrite }).set('1', 'slow');
    await stall.reached;
    await open({ write }).set('1', 'quick');
    stall.open();
    await slow;
    expect(await open().get('1')).toBe(when === 'before' ? 'slow' : 'quick');
    expect(await open().get('1')).toBe(db.rows.get('1'));
  });

  test('a write that fails after its commit leaves no old value', async () => {
    const { open, write } = setUp();
    const cache = open({ write: (id, value) => write(id, value) && Promise.reject(new Error('reply lost')) });
    await cache.get('1');
    await expect(cache.set('1', 'second')).rejects.toThrow('reply lost');
    expect(await cache.get('1')).toBe('second');
  });

  test('a load that began before a set cannot overwrite it', async () => {
    const { db, open, openBack } = setUp();
    const load = db.holdNextLoad();
    const slow = open().get('1');
    await load.reached;
    await using cache = openBack();
    await cache.set('1', 'second');
    load.open();
    await slow;
    expect(await cache.get('1')).toBe('second');
  });

  test('write-back batches the newest values, which have no TTL and outlive their entries', async () => {
    const { name, db, openBack } = setUp();
    const batches = [];
    await using cache = openBack((entries) => batches.push(entries.map(({ id, value }) => id + value)), {
      batchSize: 2,
    });
    for (const [id, value] of ['1a', '2b', '1c', '3d']) await cache.set(id, value);
    await call(client(), 'del', `cache:${name}:{1}`);
    expect([await cache.get('1'), await cache.dirtyCount(), db.loads]).toEqual(['c', 3, 0]);
    for (const part of ['dirty', 'order', 'version'])
      expect(await call(client(), 'pttl', `write-back:{${name}}:${part}`)).toBe(-1);
    await cache.flush();
    expect(batches).toEqual([['1c', '2b'], ['3d']]);
    expect(await cache.dirtyCount()).toBe(0);
  });

  test('a set during a flush stays dirty, and a second flusher waits its turn', async () => {
    const { db, openBack, save } = setUp();
    const stall = gate();
    const versions = [];
    const record = (entries) => versions.push(entries[0].version) && save(entries);
    await using slow = openBack((entries) => stall.pass().then(() => record(entries)));
    await using other = openBack(record);
    await slow.set('1', 'older');
    const first = slow.flush();
    await stall.reached;
    await other.set('1', 'newer');
    const second = other.flush();
    // Time enough for a flusher that did not wait to get ahead.
    for (let trips = 0; trips < 20; trips++) await other.dirtyCount();
    stall.open();
    await Promise.all([first, second]);
    expect(db.rows.get('1')).toBe('newer');
    expect(versions[1]).toBeGreaterThan(versions[0]);
  });

  test('an entry that the source refuses stays dirty, and holds up no other', async () => {
    const { db, openBack, save } = setUp();
    let isPicky = true;
    const write = (entries) =>
      isPicky && entries.some(({ id }) => id === 'b') ? Promise.reject(new Error('no')) : save(entries);
    const cache = openBack(write);
    for (const id of 'abcdef') await cache.set(id, id);
    for (let tries = 0; tries < 6; tries++) await expect(cache.flush()).rejects.toThrow('no');
    expect([...db.rows.keys()].sort().join('')).toBe('1acdef');
    expect([await cache.dirtyCount(), await cache.get('b')]).toEqual([1, 'b']);
    isPicky = false;
    await cache.close();
    expect(db.rows.get('b')).toBe('b');
  });
}
