import { Redis } from 'ioredis';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import Redlock from 'redlock';
import { expect, onTestFinished, test } from 'vitest';
import { startRespite } from '../support/server-process.ts';

async function startClient(): Promise<Redis> {
  const server = await startRespite();
  const client = new Redis(server.port, '127.0.0.1');
  onTestFinished(() => {
    client.disconnect();
    return server.stop();
  });
  return client;
}

test('rate-limiter-flexible admits exactly its points, and more after a reward', async () => {
  const limiter = new RateLimiterRedis({ storeClient: await startClient(), points: 5, duration: 600 });
  const attempts = await Promise.allSettled(Array.from({ length: 8 }, () => limiter.consume('user')));
  expect(attempts.map(({ status }) => status)).toEqual([...Array(5).fill('fulfilled'), ...Array(3).fill('rejected')]);
  expect(await limiter.get('user')).toMatchObject({ consumedPoints: 8, remainingPoints: 0 });
  await limiter.reward('user', 4);
  const { remainingPoints, msBeforeNext } = await limiter.consume('user');
  expect([remainingPoints, msBeforeNext > 0 && msBeforeNext <= 600_000]).toEqual([0, true]);
});

test('redlock over three servers excludes a second holder until the first lets go', async () => {
  const clients = await Promise.all([startClient(), startClient(), startClient()]);
  const redlock = new Redlock(clients, { retryCount: 0 });
  const lock = await redlock.lock('resource', 60_000);
  await expect(redlock.lock('resource', 60_000)).rejects.toThrow('attempts to lock');
  await lock.extend(600_000);
  for (const client of clients) expect(await client.pttl('resource')).toBeGreaterThan(60_000);
  await lock.unlock();
  await (await redlock.lock('resource', 60_000)).unlock();
  expect(await Promise.all(clients.map((client) => client.exists('resource')))).toEqual([0, 0, 0]);
});
