import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeWithRedis } from './interop.ts';
import { plain, readInfo } from './replies.ts';
import { ServerProcess, startRedis } from './server-process.ts';

test('a missing program is reported by name', async () => {
  await expect(ServerProcess.start(['no-such-server'])).rejects.toThrow('no-such-server ENOENT');
});

describeWithRedis('a server process', () => {
  test('serves once started, and leaves nothing behind once stopped', async () => {
    const server = await startRedis();
    const connection = await server.connect();
    expect((await readInfo(connection, 'server')).process_id).toBe(String(server.pid));
    expect(await server.stop()).toBe(0);
    expect(existsSync(server.dir)).toBe(false);
    await expect(connection.call('PING')).rejects.toThrow('closed');
  });

  test('that cannot start fails with its log', async () => {
    await expect(startRedis({ args: ['--no-such-directive', '1'] })).rejects.toThrow('Bad directive');
  });

  test('answers pipelined commands in order, up to the one that closes the connection', async ({ onTestFinished }) => {
    const server = await startRedis();
    onTestFinished(() => server.stop());
    const connection = await server.connect();
    const counts = await Promise.all(Array.from({ length: 1000 }, () => connection.call('INCR', 'n')));
    expect(counts.map(plain)).toEqual(Array.from({ length: 1000 }, (_, i) => i + 1));
    const [quit, ping] = await Promise.allSettled([connection.call('QUIT'), connection.call('PING')]);
    expect([quit.status, ping.status]).toEqual(['fulfilled', 'rejected']);
  });
});
