import { execFileSync } from 'node:child_process';
import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWithRedis } from './support/interop.ts';
import { type ServerProcess, startRespite } from './support/server-process.ts';

let server: ServerProcess;

beforeAll(async () => {
  server = await startRespite({ args: ['--unixsocket', 'socket'] });
});
afterAll(() => server.stop());

test.each([2, 3] as const)('ioredis works over RESP%i', async (protocol) => {
  const client = new Redis({ host: '127.0.0.1', port: server.port, protocol, db: protocol });
  expect(await client.multi().hset('h', 'a', '1').zadd('z', 1.5, 'm').exec()).toEqual([
    [null, 1],
    [null, 1],
  ]);
  expect(await client.hgetall('h')).toEqual({ a: '1' });
  expect(await client.call('CLIENT', 'INFO')).toContain(`resp=${protocol}`);
  await client.quit();
});

test.each([2, 3] as const)('node-redis works over RESP%i', async (RESP) => {
  const client = await createClient({ url: `redis://127.0.0.1:${server.port}/${RESP + 2}`, RESP }).connect();
  const subscriber = await client.duplicate().connect();
  const heard = new Promise((resolve) =>
    subscriber.subscribe('news', resolve).then(() => client.publish('news', 'hi')),
  );
  expect(await client.multi().hSet('h', 'a', '1').zAdd('z', { score: 1.5, value: 'm' }).exec()).toEqual([1, 1]);
  expect(await client.zScore('z', 'm')).toBe(1.5);
  expect(await heard).toBe('hi');
  await Promise.all([subscriber.close(), client.close()]);
});

describeWithRedis("Redis's tools", () => {
  const run = (tool: string, ...args: string[]) => execFileSync(tool, args, { encoding: 'utf8', timeout: 50_000 });

  test('redis-cli works over TCP and the Unix socket', () => {
    expect(run('redis-cli', '-p', `${server.port}`, 'SET', 'k', 'v')).toBe('OK\n');
    expect(run('redis-cli', '-s', `${server.dir}/socket`, '-3', 'GET', 'k')).toBe('v\n');
  });

  test('redis-benchmark runs all of its tests', () => {
    const report = run('redis-benchmark', '-p', `${server.port}`, '-n', '200', '-c', '4', '-P', '4', '--csv');
    for (const name of ['PING_INLINE', 'GET', 'ZPOPMIN', 'MSET']) expect(report).toContain(`"${name}`);
  });
});
