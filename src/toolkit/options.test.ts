import { expect, test } from 'vitest';
import { createCache, createDelayQueue, createLocks, deleteInBatches, findBigKeys } from './index.ts';

const redis = { call: () => expect.unreachable('bad input reached Redis') };
const cache = (options) => createCache(redis, { name: 'c', ttlMs: 1, load() {}, ...options });
const queue = () => createDelayQueue(redis, { name: 'q' });

test.each([
  [() => cache({ ttlMs: undefined }), 'ttlMs must be'],
  [() => cache({ ttlMs: 0 }), 'ttlMs must be'],
  [() => cache({ ttlMs: '60' }), "not '60'"],
  [() => cache({ ttlMs: Number.NaN }), 'ttlMs must be'],
  [() => cache({ ttl: 60 }), 'ttl is not an option'],
  [() => cache({ name: 'a{b}' }), 'name must be'],
  [() => cache({ load: null }), 'load must be a function'],
  [() => cache({ codec: JSON }), 'codec must be'],
  [() => cache({ write() {}, writeBack: { write() {} } }), 'write and writeBack'],
  [() => cache({ writeBack: { write() {}, batchSize: 1.5 } }), 'writeBack: batchSize'],
  [() => cache({ bloom: { ids() {}, expectedIds: 1e10 } }), 'expectedIds'],
  [() => cache({ hotSet: { refill() {}, size: 10, drop: 11 } }), 'hotSet: drop'],
  [() => createCache(Promise.resolve(redis), { name: 'c', ttlMs: 1, load() {} }), 'await it first'],
  [() => createLocks([]), 'at least one client'],
  [() => createLocks([redis, redis, redis]), 'each only once'],
  [() => createLocks(undefined), 'redis must be'],
  [() => createDelayQueue(redis), 'options must be an object'],
  [() => queue().consume(() => {}, { visibilityMs: 2 ** 31 }), 'visibilityMs must be'],
  [() => queue().consume(() => {}, { concurrency: 0 }), 'concurrency must be'],
])('throws at once: %#', (use, message) => expect(use).toThrow(message));

test.each([
  [() => cache().get(42), 'id must be'],
  [() => cache().get('\ud83d'), 'id must be'],
  [() => cache().getMany('12'), 'ids must be an array'],
  [() => cache().invalidate(), 'id must be'],
  [() => cache().set('1', 1), 'write or writeBack'],
  [() => cache({ write() {} }).set('1', undefined), 'value must be defined'],
  [() => createLocks(redis).withLock('l', { waitMs: -1 }, () => {}), 'waitMs must be'],
  [() => createLocks(redis).withLock('l', () => {}), 'work must be a function'],
  [() => queue().add(1, { delayMs: -1 }), 'delayMs must be'],
  [() => queue().add(() => {}), 'value is a function'],
  [() => findBigKeys(redis, { limit: 0 }), 'limit must be'],
  [() => deleteInBatches(redis, 'k', { batchSize: 0 }), 'batchSize must be'],
])('rejects without a command: %#', (use, message) => expect(use()).rejects.toThrow(message));

test('an invalid id is a miss that reaches neither Redis nor the source', async () => {
  const guarded = cache({ isValidId: (id) => /^\d+$/.test(id), load: () => 'loaded' });
  expect([await guarded.get('-1'), await guarded.getMany(['x'])]).toEqual([undefined, [undefined]]);
  expect(guarded.stats()).toMatchObject({ invalid: 2, loads: 0 });
});
