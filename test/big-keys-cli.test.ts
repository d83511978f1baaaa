import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWithRedis } from './support/interop.ts';
import { type ServerProcess, startRespite } from './support/server-process.ts';

describeWithRedis("redis-cli's key reports", () => {
  let server: ServerProcess;
  const report = async (flag: string) =>
    (await promisify(execFile)('redis-cli', ['-h', '127.0.0.1', '-p', String(server.port), flag])).stdout;

  beforeAll(async () => {
    server = await startRespite({ args: ['--maxmemory-policy', 'allkeys-lfu', '--lfu-log-factor', '0'] });
    const connection = await server.connect();
    await connection.call('MSET', 'short', 'x', 'long', 'x'.repeat(20_000), 'hot', 'x');
    await connection.call('RPUSH', 'queue', ...Array.from({ length: 300 }, (_, i) => i));
    await connection.call('MGET', ...new Array(100).fill('hot'));
  });
  afterAll(() => server.stop());

  test('--bigkeys names the biggest key of each type', async () => {
    const text = await report('--bigkeys');
    expect(text).toMatch(/Biggest string found \W+long\W+ has 20000 bytes/);
    expect(text).toMatch(/Biggest +list found \W+queue\W+ has 300 items/);
  });

  test('--memkeys names the key that takes the most memory', async () => {
    expect(await report('--memkeys')).toMatch(/Biggest string found \W+long\W+ has 2\d{4} bytes/);
  });

  test('--hotkeys names the most used key', async () => {
    expect(await report('--hotkeys')).toMatch(/hot key found with counter: 1\d\d\s+keyname: \W*hot/);
  });
});
