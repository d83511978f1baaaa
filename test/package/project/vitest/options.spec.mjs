import { Redis } from '@upstash/redis';
import { kv } from '@vercel/kv';
import { server } from 'respite/vitest';
import { expect, test } from 'vitest';

test.for([1, 2])("each test starts empty, and Upstash's clients find the server (%i)", async () => {
  expect(await Redis.fromEnv().incr('tests')).toBe(1);
  expect(await kv.get('tests')).toBe(1);
});

test('it takes settings', async () => {
  expect(await server.call('CONFIG', 'GET', 'databases')).toEqual(['databases', '2']);
});
