import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../src/testing/index.ts';
import { launch, runProgram } from '../support/run-program.ts';
import { freePort } from '../support/server-process.ts';

const scratch = mkdtempSync(join(tmpdir(), 'respite-executable-'));
const cwd = join(scratch, 'project');
const INSTALLED = [join(cwd, 'node_modules/.bin/respite')] as const;

async function respite(line, input = '') {
  const { stdout, stderr, status } = await runProgram(INSTALLED, line.split(' '), { cwd, input });
  expect(status, stderr).toBe(0);
  return stdout;
}

// It packs this checkout's build, without the scripts that would build it again while other tests use it.
beforeAll(async () => {
  const npm = (folder, ...args) => promisify(execFile)('npm', [...args, '--prefix', folder], { cwd: folder });
  const source = join(scratch, 'source');
  const manifest = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  cpSync(new URL('../../dist', import.meta.url), join(source, 'dist'), { recursive: true });
  writeFileSync(join(source, 'package.json'), JSON.stringify({ ...manifest, scripts: undefined }));
  const tarball = join(source, (await npm(source, 'pack')).stdout.trim());
  mkdirSync(join(cwd, 'data'), { recursive: true });
  await npm(cwd, 'install', '--offline', '--no-audit', '--no-fund', tarball);
}, 120_000);

afterAll(() => rmSync(scratch, { recursive: true }));

test('the installed executable serves, and its tools load, list, back up and inspect', {
  timeout: 120_000,
}, async () => {
  const port = await freePort();
  const server = launch(INSTALLED, ['-p', port, '--dir=data', '--repl-diskless-sync-delay=0'], { cwd });
  await server.sees(new RegExp(`Listening on redis://127.0.0.1:${port}.*Data is kept in \\S+data .*Ready`, 's'));
  const cli = `cli -p ${port}`;
  writeFileSync(join(cwd, 'get.lua'), "return redis.call('GET', KEYS[1]) .. ARGV[1]");
  expect(await respite(`${cli} --pipe`, 'SET a 1\nHSET h f v\n')).toContain('errors: 0, replies: 2');
  expect(await respite(`${cli} --scan --pattern h*`)).toBe('h\n');
  expect(await respite(`${cli} --json HGETALL h`)).toBe('{"f":"v"}\n');
  expect(await respite(`${cli} --eval get.lua a , 2`)).toBe('12\n');
  expect(await respite(`${cli} --bigkeys`)).toContain('hash found "h" has 1 fields');
  expect(await respite(`${cli} --rdb -`)).toMatch(/^REDIS/);
  await launch(INSTALLED, [...cli.split(' '), '--stat']).sees(/^2 +\d/m);
  await respite(`backup redis://127.0.0.1:${port} backup.rdb`);
  for (const path of ['backup.rdb', 'data']) expect(await respite(`inspect ${path}`)).toContain('2 keys in');
  server.child.kill();
  expect((await server.ended).status).toBe(0);
});

test('the installed executable checks and inspects a cluster', { timeout: 120_000 }, async () => {
  const cluster = await startCluster({ masters: 3, replicas: 0 });
  onTestFinished(() => cluster.close());
  for (const key of ['a', 'b', 'c']) await cluster.masterOf(key).call('SET', key, 1);
  expect(await respite(`cluster status ${cluster.nodes[0].url}`)).toContain('ok: 3 masters, 0 replicas, 3 keys');
  expect(await respite(`inspect ${cluster.nodes[0].url}`)).toContain('3 keys in');
});

test('the installed executable helps with its directives', async () => {
  expect(await respite('--help')).toContain('--maxmemory <size>');
  expect((await runProgram(INSTALLED, ['--prot', 1], { cwd })).stderr).toContain("Did you mean 'port'?");
});
