import { createRequire } from 'node:module';
import Redis from 'respite/ioredis';
import { server } from 'respite/vitest';
import { expect, test, vi } from 'vitest';

test("another file has another server, which respite/ioredis finds at the preset's address", async () => {
  expect(await server.call('INCR', 'files')).toBe(1);
  const redis = new Redis(process.env.REDIS_URL);
  expect(await redis.get('files')).toBe('1');
});

test('it is the same by require, and after the modules were reset', async () => {
  vi.resetModules();
  expect((await import('respite/vitest')).server).toBe(server);
  expect(createRequire(import.meta.url)('respite/vitest').server).toBe(server);
});
