import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createServer } from '../../src/index.ts';
import { createCache, createDelayQueue, createLocks, LockBusyError } from '../../src/toolkit/index.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { timeoutMs, until } from './fixtures.ts';

const HOUR_MS = 3_600_000;
const RELEASED_DUMP = new URL('../../../shared/data/released/aee7527/dump.rdb', import.meta.url);

/** The keys that version 0.1.0 left at this moment, with a job, a load and a lock under way. */
async function startWithOldKeys() {
  const server = await createServer({ clock: 'frozen' });
  server.clock.set(new Date(1.7e12));
  for (const command of JSON.parse(readFileSync(new URL('keys-of-0.1.0.json', import.meta.url), 'utf8')))
    await server.call(...command.map((word) => Buffer.from(String(word), 'latin1')));
  return server;
}

test('waiting, running and dead jobs of 0.1.0 are delivered, with their attempts counted', async () => {
  await using server = await startWithOldKeys();
  const queue = createDelayQueue(server, { name: 'q', timeoutMs });
  expect(await queue.counts()).toEqual({ waiting: 1, running: 1, dead: 1 });
  expect(await queue.deadLetters()).toMatchObject([{ id: 'dead', payload: 'dead', attempts: 1, error: 'no' }]);
  expect([await queue.addIfAbsent(0, { id: 'waiting' }), await queue.retryDeadLetters(1)]).toEqual([false, 1]);
  server.clock.advance(HOUR_MS);
  const seen = [];
  await using _ = queue.consume((job, { attempt }) => seen.push(`${job} ${attempt}`));
  await until(() => seen.length === 3);
  expect(seen).toEqual(['dead 1', 'running 2', 'waiting 1']);
});

test('entries, leases, the filter, the hot set and locks of 0.1.0 hold', async () => {
  await using server = await startWithOldKeys();
  await using cache = createCache(server, {
    ...{ name: 'c', ttlMs: HOUR_MS, load: () => 'loaded', timeoutMs, staleIfErrorMs: 1 },
    bloom: { ids: () => [], expectedIds: 10 },
    hotSet: { refill: () => [] },
  });
  const locks = createLocks(server, { timeoutMs });
  expect(await cache.hotIds()).toEqual(['1']);
  expect(await cache.getMany(['1', '2', 'absent'])).toEqual(['cached', 'loaded', undefined]);
  await expect(locks.acquire('l')).rejects.toThrow(LockBusyError);
  const leased = cache.get('slow');
  server.clock.advance(10_001);
  expect(await leased).toBe('loaded');
  expect(await locks.withLock('l', {}, ({ token }) => token)).toBeGreaterThan(1.7e15);
});

test.skipIf(!existsSync(RELEASED_DUMP))('the job and the pending write in a dump of 0.1.0 arrive', async () => {
  const dir = scratchDirectory();
  copyFileSync(RELEASED_DUMP, join(dir, 'dump.rdb'));
  await using server = await createServer({ dir });
  server.clock.set(new Date('2030-01-01'));
  const seen = [];
  await using _ = createDelayQueue(server, { name: 'mail', timeoutMs }).consume((job, { id }) => seen.push([id, job]));
  await until(() => seen.length > 0);
  expect(seen).toEqual([['one', { to: 'a', at: new Date(0) }]]);
  const written = [];
  const writeBack = { write: (batch) => written.push(...batch), everyMs: HOUR_MS };
  const prices = createCache(server, { name: 'price', ttlMs: HOUR_MS, load() {}, writeBack, timeoutMs });
  expect(await prices.get('tea')).toBe(3n);
  await prices.close();
  expect(written).toEqual([{ id: 'tea', value: 3n, version: 1798720179733623 }]);
});
