import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readInfo } from '../support/replies.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { RESPITE, ServerProcess } from '../support/server-process.ts';

const COUNT = 100_000;
const FILL = "for i = 1, ARGV[1] do redis.call('XADD', 'x', i, 'f', 'v') redis.call('SET', i, 'v') end";

async function start(dir: string, ...args: string[]) {
  const settings = ['--appendonly', 'yes', '--repl-diskless-sync-delay', '0', '--enable-debug-command', 'yes'];
  const executable = [RESPITE[0], '--max-old-space-size=64', RESPITE[1]] as const;
  const server = await ServerProcess.start(executable, { dir, args: [...settings, ...args] });
  onTestFinished(async () => void (await server.stop('SIGKILL')));
  const connection = await server.connect();
  const call = async (...command: string[]) => {
    const reply = await connection.call(...command);
    return String('value' in reply ? reply.value : '');
  };
  return { server, connection, call };
}

test('on a small heap, a replica and a restart take a huge transaction whole, or a cut one not at all', {
  timeout: 180_000,
}, async () => {
  const dir = scratchDirectory();
  const master = await start(dir);
  const replica = await start(scratchDirectory(), '--replicaof', '127.0.0.1', `${master.server.port}`);
  await expect
    .poll(async () => (await readInfo(replica.connection, 'replication')).master_link_status, { timeout: 30_000 })
    .toBe('up');
  await master.call('EVAL', FILL, '0', `${COUNT}`);
  await master.call('XGROUP', 'CREATE', 'x', 'g', '0');
  await master.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'x', '>');
  expect(await master.call('WAIT', '1', '60000')).toBe('1');
  const digest = await master.call('DEBUG', 'DIGEST');
  const countPending = async ({ connection }: typeof master) =>
    JSON.stringify(await connection.call('XPENDING', 'x', 'g'));
  const pending = await countPending(master);
  expect([await replica.call('DEBUG', 'DIGEST'), await countPending(replica)]).toEqual([digest, pending]);
  await replica.server.stop('SIGKILL');
  await master.server.stop('SIGKILL');

  const restarted = await start(dir);
  expect([await restarted.call('DEBUG', 'DIGEST'), await countPending(restarted)]).toEqual([digest, pending]);
  await restarted.server.stop('SIGKILL');

  const increment = join(dir, 'appendonlydir/appendonly.aof.1.incr.aof');
  truncateSync(increment, statSync(increment).size - 1);
  const cut = await start(dir);
  expect(await cut.call('DBSIZE')).toBe(`${COUNT + 1}`);
  expect(await cut.connection.call('XPENDING', 'x', 'g', '-', '+', '1')).toMatchObject({ value: [] });
});
