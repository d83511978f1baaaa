import { createClient } from 'redis';
import { expect, test } from 'vitest';

const redis = await createClient({ url: process.env.REDIS_URL }).connect();

test('a client that never quits, and has no listener for errors, does not fail the run', async () => {
  expect(await redis.incr('files')).toBe(1);
});
