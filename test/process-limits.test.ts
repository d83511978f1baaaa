import { describe, expect, onTestFinished, test } from 'vitest';
import { plain } from './support/replies.ts';
import { RESPITE, ServerProcess } from './support/server-process.ts';

async function startUnder(limit: string) {
  const server = await ServerProcess.start(['sh', '-c', `ulimit ${limit} && exec "$@"`, 'sh', ...RESPITE]);
  onTestFinished(async () => void (await server.stop('SIGKILL')));
  const connection = await server.connect();
  return { server, ask: async (...command: string[]) => plain(await connection.send(command)) };
}

describe.skipIf(process.platform !== 'linux')('under ulimit (needs Linux)', () => {
  test('maxclients follows the limit on open files, so a full server can save and stop', async () => {
    const { server, ask } = await startUnder('-n 256');
    const [, most] = (await ask('CONFIG', 'GET', 'maxclients')) as string[];
    expect(server.log).toMatch(`maxclients has been reduced from 10000 to ${most}`);
    expect(String(await ask('CONFIG', 'SET', 'maxclients', '250'))).toMatch(`clients, try with ${most}`);
    const idle = await Promise.all(Array.from({ length: 300 }, () => server.connect()));
    expect(plain(await idle.at(-1).read())).toEqual(new Error('ERR max number of clients reached'));
    expect(await ask('INFO')).toMatch(`connected_clients:${most}\r`);
    expect(await ask('SAVE')).toBe('OK');
    await expect(ask('SHUTDOWN', 'SAVE')).rejects.toThrow();
    expect(await server.exited).toBe(0);
  });

  test('data that reaches the limit on memory gets an OOM error, and the server goes on', async () => {
    const { ask } = await startUnder('-d 450000');
    const fill = async () => {
      let count = 0;
      while (count < 500 && (await ask('SETRANGE', `k${count}`, '1000000', 'x')) === 1_000_001) count++;
      return count;
    };
    const count = await fill();
    expect(count).toBeGreaterThan(50);
    expect(String(await ask('SETRANGE', 'more', '1000000', 'x'))).toMatch('OOM');
    expect(await ask('EVAL', 'local t = {} for i = 1, 2e5 do t[i] = {i} end return #t', '0')).toBe(200_000);
    expect([await ask('DBSIZE'), await ask('SAVE'), await ask('FLUSHALL')]).toEqual([count, 'OK', 'OK']);
    await expect.poll(() => ask('SETRANGE', 'large', '40000000', 'x'), { timeout: 20_000 }).toBe(40_000_001);
  });
});
