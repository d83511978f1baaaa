import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createServer } from '../../src/index.ts';
import { createDelayQueue } from '../../src/toolkit/index.ts';
import { standaloneClient } from './deployments.ts';
import { timeoutMs, until } from './fixtures.ts';

test.each(['ioredis', 'node-redis', 'oldest ioredis', 'oldest iovalkey', 'oldest node-redis'])(
  'a worker on %s is woken by its own connection, and closes it',
  async (kind) => {
    await using server = await createServer();
    const { redis, close } = await standaloneClient(kind, server.port);
    onTestFinished(close);
    const queue = createDelayQueue(redis, { name: 'q', timeoutMs });
    const connections = async () =>
      String(await server.call('CLIENT', 'LIST'))
        .trim()
        .split('\n').length;
    await queue.counts();
    const before = await connections();
    await queue.consume(() => {}).close();
    const seen = [];
    const worker = queue.consume((job) => seen.push(job), { pollMs: 3_600_000 });
    for (const count of [1, 2]) await queue.add('job').then(() => until(() => seen.length === count));
    await worker.close();
    await until(async () => (await connections()) === before);
    expect(await server.call('PUBSUB', 'CHANNELS')).toEqual([]);
  },
);

test("every pattern works under Jest's jsdom", async () => {
  await using server = await createServer();
  const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));
  const config = { rootDir: pathOf('.'), testMatch: ['**/in-jsdom.cjs'], testEnvironment: 'jsdom', transform: {} };
  const args = [pathOf('../../node_modules/jest/bin/jest.js'), `--config=${JSON.stringify(config)}`];
  const { stderr } = await promisify(execFile)(process.execPath, args, {
    env: { ...process.env, REDIS_URL: server.url },
  });
  expect(stderr).toContain('1 passed');
});
