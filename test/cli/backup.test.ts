import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { createServer as createListener } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createServer } from '../../src/server/create-server.ts';
import { describeWithRedis } from '../support/interop.ts';
import { launch, runRespite } from '../support/run-program.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { freePort, RESPITE, startRedis } from '../support/server-process.ts';

const MARK = 'm'.repeat(40);
/** With a checksum of zero, which stands for none. */
const EMPTY_DUMP = `REDIS0011\xff${'\0'.repeat(8)}`;

async function start(options) {
  const server = await createServer({ ...options, config: { 'repl-diskless-sync-delay': 0, ...options.config } });
  onTestFinished(server.close);
  return server;
}

/** A server that refuses every command but SYNC, which it leaves to `onSync`. */
async function scriptedServer(onSync) {
  const listener = createListener({ noDelay: true }, (socket) => {
    socket.on('error', () => {});
    socket.on('data', (request) => {
      if (request.includes('SYNC')) onSync(socket);
      else socket.write('-ERR unknown command\r\n'.repeat(String(request).split('*').length - 1));
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void listener.close());
  await once(listener, 'listening');
  return `redis://127.0.0.1:${listener.address().port}`;
}

test('a dump that is taken during writes is of one moment, and only its owner can read it', async () => {
  const [server, dir] = [await start({ config: { requirepass: 'p@ss' } }), scratchDirectory()];
  await server.call('EVAL', "for i = 1, 2000 do redis.call('SET', i, 0) end", 0);
  let isDone = false;
  const backup = runRespite(['backup', server.url.replace('//', '//:p%40ss@'), join(dir, 'dump.rdb')]).finally(() => {
    isDone = true;
  });
  for (; !isDone; await sleep(5)) await server.call('EVAL', "for i = 1, 2000, 10 do redis.call('INCR', i) end", 0);
  expect(await backup).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringContaining(`Saved ${server.url} to`),
  });
  if (process.platform !== 'win32') expect(statSync(join(dir, 'dump.rdb')).mode & 0o777).toBe(0o600);
  const counters = await (await start({ dir })).call('MGET', ...Array.from({ length: 200 }, (_, n) => n * 10 + 1));
  expect(new Set(counters).size).toBe(1);
  expect(Number(counters[0])).toBeGreaterThan(0);
});

test.each([
  ['is cut short', '$100\r\nREDIS0011', 'after 9 bytes'],
  ['lacks its mark', `$EOF:${MARK}\r\n${EMPTY_DUMP}`, 'closed the connection'],
  ['is damaged', `$18\r\nREDIS0011\xff12345678`, 'checksum is wrong'],
  ['is empty', '$0\r\n', 'not a whole RDB file'],
  ['is refused', '\n-NOMASTERLINK no link\r\n', 'refused SYNC: NOMASTERLINK'],
  ['is no dump', '+OK\r\n', 'something other than a dump'],
  ['never comes', undefined, 'did not answer within 1 s'],
])('an earlier file is kept if the dump %s', async (_, answer, cause) => {
  const url = await scriptedServer((socket) => answer && socket.end(answer, 'latin1'));
  const cwd = scratchDirectory({ 'b.rdb': 'earlier' });
  const result = await runRespite(['backup', url, 'b.rdb', '--timeout', answer ? 30 : 1], { cwd });
  expect(result).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(cause) });
  expect(readdirSync(cwd)).toEqual(['b.rdb']);
  expect(readFileSync(join(cwd, 'b.rdb'), 'utf8')).toBe('earlier');
});

test.skipIf(process.platform === 'win32')('an interrupted backup leaves nothing behind', async () => {
  const url = await scriptedServer((socket) => socket.write('$100\r\nREDIS0011'));
  const cwd = scratchDirectory({ 'b.rdb': 'earlier' });
  const { child, ended } = launch(RESPITE, ['backup', url, 'b.rdb'], { cwd });
  await vi.waitFor(() => expect(readdirSync(cwd)).toHaveLength(2), 20_000);
  child.kill('SIGINT');
  expect((await ended).status).toBe(130);
  expect(readdirSync(cwd)).toEqual(['b.rdb']);
});

test.skipIf(process.platform === 'win32')(
  'a dump may come byte by byte, and a link to the file stays one',
  async () => {
    const url = await scriptedServer(async (socket) => {
      for (const byte of `\n\n$EOF:${MARK}\r\n${EMPTY_DUMP}${MARK}`) await sleep(1, socket.write(byte, 'latin1'));
    });
    const cwd = scratchDirectory({ 'b.rdb': 'earlier' });
    symlinkSync('b.rdb', join(cwd, 'latest'));
    expect((await runRespite(['backup', url, 'latest'], { cwd })).status).toBe(0);
    expect(readFileSync(join(cwd, 'b.rdb'), 'latin1')).toBe(EMPTY_DUMP);
    expect(lstatSync(join(cwd, 'latest')).isSymbolicLink()).toBe(true);
  },
);

test.each([
  ['//', 'b.rdb', 'needs a password'],
  ['//:wrong@', 'b.rdb', 'WRONGPASS'],
  ['//:secret@', 'no/b.rdb', 'Could not write no/b.rdb: No such file or directory'],
  ['//:secret@', '.', 'Could not write .: '],
])('with the login %s and the file %s it fails and says why', async (login, file, cause) => {
  const [server, cwd] = [await start({ config: { requirepass: 'secret' } }), scratchDirectory()];
  const result = await runRespite(['backup', server.url.replace('//', login), file], { cwd });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  expect(readdirSync(cwd)).toEqual([]);
});

test("the files of the server's AOF are refused and stay as they were", async () => {
  const cwd = scratchDirectory();
  const server = await start({ dir: cwd, config: { appendonly: 'yes' } });
  await server.call('SET', 'k', 'v');
  const folder = join(cwd, 'appendonlydir');
  const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'latin1')]);
  const before = contents();
  const names = ['appendonly.aof.manifest', 'appendonly.aof.1.incr.aof', 'appendonly.aof.2.base.rdb'];
  const files = names.map((name) => join('appendonlydir', name));
  if (process.platform !== 'win32') {
    symlinkSync(files[1], join(cwd, 'latest'));
    files.push('latest');
  }
  for (const file of files) {
    const result = await runRespite(['backup', server.url, file], { cwd });
    expect(result).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('keeps its AOF') });
  }
  expect(contents()).toEqual(before);
});

test.each([
  ['a.manifest', 'file b.rdb seq 1 type b\n', 1],
  ['a.manifest', 'file a.1.base.rdb seq 1 type b\n', 0],
  ['b.manifest', '<assembly/>', 0],
])('beside %s with the text %j, a backup to b.rdb ends with status %i', async (manifest, text, status) => {
  const url = await scriptedServer((socket) => socket.end(`$18\r\n${EMPTY_DUMP}`, 'latin1'));
  const cwd = scratchDirectory({ 'b.rdb': 'earlier', [manifest]: text });
  expect((await runRespite(['backup', url, 'b.rdb'], { cwd })).status).toBe(status);
  expect(readFileSync(join(cwd, 'b.rdb'), 'latin1')).toBe(status === 0 ? EMPTY_DUMP : 'earlier');
});

test.skipIf(spawnSync('openssl', ['version']).status !== 0)(
  'it verifies a TLS server, and logs in as a user who may only sync',
  async () => {
    const [cwd, port] = [scratchDirectory(), await freePort()];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout k -out c -subj /CN=a';
    execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
      cwd,
      stdio: 'ignore',
    });
    const tls = { 'tls-port': port, 'tls-cert-file': 'c', 'tls-key-file': 'k', 'tls-ca-cert-file': 'c' };
    await (await start({ dir: cwd, config: { ...tls, user: 'copier on >pw +sync +replconf +info' } })).call(
      'SET',
      'k',
      'sealed',
    );
    const args = ['backup', `rediss://copier:pw@127.0.0.1:${port}`, '-', '--cert', 'c', '--key', 'k'];
    expect(await runRespite(args, { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('certificate'),
    });
    expect(await runRespite([...args, '--cacert', 'c'], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^REDIS.*sealed/s),
    });
  },
);

describeWithRedis('real Redis', () => {
  test.each(['yes', 'no'])('is backed up with repl-diskless-sync %s', async (isDiskless) => {
    const redis = await startRedis({
      args: `--repl-diskless-sync ${isDiskless} --repl-diskless-sync-delay 0`.split(' '),
    });
    onTestFinished(async () => void (await redis.stop()));
    await (await redis.connect()).call('EVAL', "for i = 1, 30000 do redis.call('SET', i, 'v' .. i) end", 0);
    const dir = scratchDirectory();
    expect((await runRespite(['backup', `redis://127.0.0.1:${redis.port}`, join(dir, 'dump.rdb')])).status).toBe(0);
    expect(await (await start({ dir })).call('DBSIZE')).toBe(30_000);
  });
});
