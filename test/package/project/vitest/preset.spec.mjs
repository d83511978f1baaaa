import { server } from 'respite/vitest';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { redis } from '../application.cjs';

// The server outlasts the file's own hooks.
afterAll(async () => expect(await redis.quit()).toBe('OK'));
afterEach(() => vi.useRealTimers());

test('the application reaches an empty server of its own', async () => {
  expect(process.env).toMatchObject({ REDIS_URL: server.url, REDIS_HOST: '127.0.0.1', REDIS_PORT: `${server.port}` });
  expect(await redis.incr('files')).toBe(1);
  expect(await server.call('GET', 'files')).toBe('1');
});

test('keys expire by fake timers', async () => {
  vi.useFakeTimers();
  await redis.set('session', 'ada', 'EX', 60);
  vi.advanceTimersByTime(60_001);
  expect(await redis.get('session')).toBeNull();
});
