import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RedisConnection } from '../../src/platform/redis-connection.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { RESPITE, startRespite } from '../support/server-process.ts';
import { freeClusterPorts, runTool } from './nodes.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 90_000 });
const tryStart = (...args) => runTool(RESPITE, ['cluster', 'start', ...args]);

async function start(...args) {
  const child = spawn(RESPITE[0], [RESPITE[1], 'cluster', 'start', ...args.map(String)]);
  const exited = once(child, 'exit').then(([code]) => code);
  const stop = (signal) => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(() => stop('SIGTERM'));
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      output += chunk;
    });
  await Promise.race([exited, eventually(() => expect(output).toContain('ready'))]);
  expect(output).toContain('The cluster is ready');
  return stop;
}

async function ask(port, ...command) {
  const connection = await RedisConnection.open({ port });
  return connection
    .call(...command)
    .then(({ value }) => String(value))
    .finally(() => connection.close());
}

test('a local cluster keeps its data, and no node outlives the command', { timeout: 300_000 }, async () => {
  const dir = scratchDirectory();
  const port = await freeClusterPorts(2);
  const expectGone = async () => {
    for (const each of [port, port + 1]) await expect(ask(each, 'PING')).rejects.toThrow('ECONNREFUSED');
  };

  const stop = await start('--dir', dir, '--port', port, '--masters', 2, '--', '--maxclients', 77);
  expect([await ask(port, 'SET', 'b', 1), await ask(port + 1, 'SET', 'a', 2)]).toEqual(['OK', 'OK']);
  expect(await ask(port + 1, 'INFO', 'clients')).toContain('maxclients:77');
  expect((await tryStart('--dir', dir)).stderr).toMatch(/^Cannot use port \d+: Address already in use/);
  expect(await stop('SIGINT')).toBe(0);
  await expectGone();

  expect((await tryStart('--dir', dir, '--masters', 3)).stderr).toContain('holds a cluster with --masters 2');
  const failed = await tryStart('--dir', dir, '--', '--maxclients', 'many');
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/did not start.*maxclients/s) });

  const stopAgain = await start('--dir', dir);
  expect([await ask(port, 'GET', 'b'), await ask(port + 1, 'GET', 'a')]).toEqual(['1', '2']);
  await stopAgain('SIGKILL');
  await eventually(expectGone);
});

test('a port that is taken leaves the folder as it was', async () => {
  const dir = scratchDirectory();
  const server = await startRespite({ port: await freeClusterPorts(1) });
  onTestFinished(() => server.stop('SIGKILL'));
  const { status, stderr } = await tryStart('--dir', dir, '--port', server.port, '--masters', 1);
  expect([status, stderr, readdirSync(dir)]).toEqual([
    1,
    `Cannot use port ${server.port}: Address already in use\n`,
    [],
  ]);
});
