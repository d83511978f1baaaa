import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RedisConnection } from '../src/platform/redis-connection.ts';
import { createServer } from './support/embedded-server.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { startRespite } from './support/server-process.ts';

const LIBRARY = fileURLToPath(new URL('../dist/index.cjs', import.meta.url));
const DURABLE = ['--appendonly', 'yes', '--save', '3600 1'];
const IS_LINUX = process.platform === 'linux';

async function open(dir: string) {
  const server = await createServer({ dir, config: { 'enable-protected-configs': 'yes' } });
  onTestFinished(() => server.close().catch(() => {}));
  return server;
}

function lockFiles(dir: string): string[] {
  const names = fs.readdirSync(dir, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.includes('.lock-')).map((name) => join(dir, name));
}

/** The lock files that a killed server left, changed as the test says. */
async function leaveLocks(dir: string, change: object): Promise<string[]> {
  await (await startRespite({ dir, args: ['--save', '3600 1'] })).stop('SIGKILL');
  const paths = lockFiles(dir);
  for (const path of paths)
    fs.writeFileSync(path, JSON.stringify({ ...JSON.parse(fs.readFileSync(path, 'utf8')), ...change }));
  expect(paths).toHaveLength(1);
  return paths;
}

test('a second server is told who has the directory, until that one is killed', async () => {
  const dir = scratchDirectory();
  const owner = await startRespite({ dir, args: DURABLE });
  onTestFinished(async () => void (await owner.stop('SIGKILL')));
  const refusal = { code: 'RESPITE_DIR_IN_USE', pid: owner.pid, url: `redis://127.0.0.1:${owner.port}` };
  await expect(createServer({ dir })).rejects.toMatchObject(refusal);
  await expect(createServer({ dir, config: { save: '' } })).rejects.toMatchObject(refusal);
  await owner.stop('SIGKILL');
  await (await open(dir)).close();
  expect(lockFiles(dir)).toEqual([]);
});

test('a server on a thread has the directory until the thread is terminated', async () => {
  const dir = scratchDirectory();
  const source = `const { parentPort, workerData: { dir, library } } = require('node:worker_threads');
    require(library).createServer({ dir }).then(({ url }) => parentPort.postMessage(url));`;
  const worker = new Worker(source, { eval: true, workerData: { dir, library: LIBRARY } });
  onTestFinished(async () => void (await worker.terminate()));
  const [url] = await once(worker, 'message');
  await expect(createServer({ dir })).rejects.toMatchObject({ code: 'RESPITE_DIR_IN_USE', pid: process.pid, url });
  await worker.terminate();
  expect(await (await open(dir)).call('PING')).toBe('PONG');
});

test('a live directory can be copied, and the copy opens beside it', async () => {
  const [dir, copy] = [scratchDirectory(), scratchDirectory()];
  await (await open(dir)).call('SET', 'k', 'v');
  await fs.promises.cp(dir, copy, { recursive: true });
  expect(await (await open(copy)).call('GET', 'k')).toBe('v');
});

test("a dead owner's process ID may belong to another process by now", async () => {
  const dir = scratchDirectory();
  await leaveLocks(dir, { pid: process.ppid });
  expect(await (await open(dir)).call('PING')).toBe('PONG');
});

test('an owner in another container or boot has the directory for as long as it touches its lock', async () => {
  const dir = scratchDirectory();
  const [path] = await leaveLocks(dir, { pid: 1, pidScope: 'elsewhere' });
  const heartbeat = setInterval(() => fs.utimesSync(path, new Date(), new Date()), 100);
  onTestFinished(() => clearInterval(heartbeat));
  await expect(createServer({ dir })).rejects.toMatchObject({ code: 'RESPITE_DIR_IN_USE', pid: 1 });
  clearInterval(heartbeat);
  expect(await (await open(dir)).call('PING')).toBe('PONG');
});

test('a server touches its lock files, and makes them again if they are tidied away', async () => {
  const dir = scratchDirectory();
  const server = await open(dir);
  const paths = lockFiles(dir);
  const { mtimeMs } = fs.statSync(paths[0]);
  fs.rmSync(paths[1]);
  await expect.poll(() => lockFiles(dir), { timeout: 10_000 }).toEqual(paths);
  await expect.poll(() => fs.statSync(paths[0]).mtimeMs, { timeout: 10_000 }).toBeGreaterThan(mtimeMs);
  expect(await server.call('SET', 'k', 'v')).toBe('OK');
});

test('a server that was given up for dead during a stall touches no file again', async () => {
  const dir = scratchDirectory();
  const server = await open(dir);
  for (const path of lockFiles(dir)) fs.rmSync(path);
  const { uptime } = process;
  const stall = vi.spyOn(process, 'uptime').mockImplementation(() => uptime() + 60);
  onTestFinished(() => stall.mockRestore());
  server.call('SET', 'k', 'v').catch(() => {});
  const other = await RedisConnection.open({ port: server.port });
  onTestFinished(() => other.close());
  await expect.poll(() => other.call('PING').catch(String), { timeout: 10_000 }).toMatch(/MISCONF.*taken over/);
  expect(fs.statSync(join(dir, 'appendonlydir/appendonly.aof.1.incr.aof')).size).toBe(0);
});

async function rewriteAndWrite(server: Awaited<ReturnType<typeof open>>): Promise<void> {
  await server.call('BGREWRITEAOF');
  await expect.poll(() => server.call('INFO', 'persistence'), { timeout: 10_000 }).toMatch(/rewrite_time_sec:\d/);
  await server.call('SET', 'k', 'v');
  await server.close();
}

test('the files stay in their directory when a link to it is pointed elsewhere', async () => {
  const [real, other, link] = [scratchDirectory(), scratchDirectory(), join(scratchDirectory(), 'current')];
  fs.symlinkSync(real, link, 'junction');
  const server = await open(link);
  fs.unlinkSync(link);
  fs.symlinkSync(other, link, 'junction');
  await rewriteAndWrite(server);
  expect(fs.readdirSync(other)).toEqual([]);
  expect(await (await open(real)).call('GET', 'k')).toBe('v');
});

test.runIf(IS_LINUX)('the files and the lock follow a directory that is renamed', async () => {
  const parent = scratchDirectory({ 'data/x': '' });
  const [dir, moved] = [join(parent, 'data'), join(parent, 'moved')];
  const server = await open(dir);
  fs.renameSync(dir, moved);
  fs.mkdirSync(dir);
  await expect(createServer({ dir: moved })).rejects.toMatchObject({ code: 'RESPITE_DIR_IN_USE' });
  await rewriteAndWrite(server);
  expect([fs.readdirSync(dir), lockFiles(moved)]).toEqual([[], []]);
  expect(await (await open(moved)).call('GET', 'k')).toBe('v');
});

test.runIf(IS_LINUX)('writes are refused once the AOF has been removed, until it is made anew', async () => {
  const dir = scratchDirectory();
  const server = await open(dir);
  fs.rmSync(join(dir, 'appendonlydir'), { recursive: true });
  await expect
    .poll(() => server.call('SET', 'k', 'old').catch(String), { timeout: 10_000 })
    .toMatch(/MISCONF.*appendonlydir has been moved or removed/);
  for (const value of ['no', 'yes']) await server.call('CONFIG', 'SET', 'appendonly', value);
  await server.call('SET', 'k', 'v');
  await expect(createServer({ dir, config: { save: '' } })).rejects.toMatchObject({ code: 'RESPITE_DIR_IN_USE' });
  await server.close();
  expect(await (await open(dir)).call('GET', 'k')).toBe('v');
});
