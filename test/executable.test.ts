import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import manifest from '../package.json';
import { RedisConnection } from '../src/platform/redis-connection.ts';
import { plain, readInfo } from './support/replies.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { freePort, RESPITE, type StartOptions, startRespite } from './support/server-process.ts';

const DEBIAN_CONFIG = '/etc/redis/redis.conf';

function runToEnd(args: string[], input = '') {
  return spawnSync(RESPITE[0], [RESPITE[1], ...args], {
    input,
    encoding: 'utf8',
    timeout: 30_000,
    cwd: scratchDirectory(),
  });
}

async function start(options?: StartOptions) {
  const server = await startRespite(options);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

function readIfAllowed(file: string) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

test("--version gives Redis's version and the package's", () => {
  expect(runToEnd(['--version']).stdout).toContain(`v=8.8.0 respite=${manifest.version} `);
});

test.each([
  [['--port', 'x'], '', `line 1 of the command line\n>>> 'port "x"'\nargument couldn't be parsed into an integer`],
  [['-'], '\nnope', "line 2 of standard input\n>>> 'nope'\nBad directive"],
  [['-'], 'rename-command nope x', 'No such command in rename-command'],
  [['--logfile', 'no/log'], '', "Can't open the log file: No such file or directory"],
  [['--maxmemroy=1gb'], '', "Did you mean 'maxmemory'?"],
  [['--requirepas', 'secret'], '', ">>> 'requirepas (redacted)'"],
  [['-'], 'append_only no', "Did you mean 'appendonly'?"],
  [['inspcet'], '', "Did you mean 'respite inspect'?"],
  [['missing.conf'], '', "can't open config file"],
  [['--port', '0'], '', 'Configured to not listen anywhere'],
])('%j with the input %j fails and says why', (args, input, cause) => {
  const { status, stdout, stderr } = runToEnd(args, input);
  expect(stdout + stderr).toContain(cause);
  expect(status).toBe(1);
});

test('it says where it listens and where its data is', async () => {
  const port = await freePort();
  const durable = await start({ args: ['-p', `${port}`, '--appendonly=yes', '--save=60 1', '--unixsocket=a.sock'] });
  expect(durable.log).toContain(
    `Listening on redis://127.0.0.1:${port}, the Unix socket ${join(durable.dir, 'a.sock')}\n`,
  );
  expect(durable.log).toContain(`Data is kept in ${durable.dir} (every write in appendonlydir, snapshots in dump.rdb)`);
  expect((await start()).log).toContain('Data is kept in memory only');
});

test('every directive that --help lists is a setting', async () => {
  const names = Array.from(runToEnd(['--help']).stdout.matchAll(/^ {2}(?:-p, )?--([a-z-]+)/gm), ([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(['port', 'bind', 'dir', 'requirepass', 'maxmemory']));
  const reply = await (await (await start()).connect()).call('CONFIG', 'GET', ...names);
  expect(plain(reply)).toEqual(expect.arrayContaining(names));
});

test('a busy port says so, also from a daemon', async () => {
  const { port } = await start();
  for (const daemonize of ['no', 'yes']) {
    const { status, stdout, stderr } = runToEnd(['--port', `${port}`, '--daemonize', daemonize]);
    expect(stdout + stderr).toContain(`Failed listening on port ${port} (tcp) at 127.0.0.1: Address already in use`);
    expect(status).toBe(1);
  }
});

test.each(['SIGTERM', 'SIGINT'] as const)('%s stops it cleanly, and its files go', async (signal) => {
  const dir = scratchDirectory();
  const server = await start({ dir, args: ['--pidfile', 'pid', '--unixsocket', 's', '--unixsocketperm', '640'] });
  expect(readFileSync(join(dir, 'pid'), 'utf8')).toBe(`${server.pid}\n`);
  expect(statSync(join(dir, 's')).mode & 0o777).toBe(0o640);
  expect(await readInfo(await server.connect())).toMatchObject({
    process_id: `${server.pid}`,
    tcp_port: `${server.port}`,
    server_name: 'respite',
  });
  expect(await server.stop(signal)).toBe(0);
  expect(server.log).toContain('ready to exit, bye bye');
  expect(['pid', 's'].filter((name) => existsSync(join(dir, name)))).toEqual([]);
});

test.skipIf(process.platform !== 'linux')('oom-score-adj raises the score, and "no" restores it', async () => {
  const server = await start();
  const connection = await server.connect();
  const score = () => Number(readFileSync(`/proc/${server.pid}/oom_score_adj`, 'utf8'));
  const original = score();
  await connection.call('CONFIG', 'SET', 'oom-score-adj', 'yes', 'oom-score-adj-values', '5 6 7');
  expect(score()).toBe(Math.min(1000, original + 5));
  await connection.call('CONFIG', 'SET', 'oom-score-adj', 'no');
  expect(score()).toBe(original);
});

test.runIf(process.platform === 'linux')(
  'no thread has its priority lowered, so an fsync waits for nothing',
  async () => {
    const { pid } = await start();
    const priorities = readdirSync(`/proc/${pid}/task`).map((thread) => getPriority(Number(thread)));
    expect(new Set(priorities)).toEqual(new Set([getPriority()]));
  },
);

test('the socket of a killed server is replaced', async () => {
  const options = { dir: scratchDirectory(), args: ['--unixsocket', 's'] };
  await (await start(options)).stop('SIGKILL');
  await start(options);
  const connection = await RedisConnection.open({ path: join(options.dir, 's') });
  expect(plain(await connection.call('CLIENT', 'INFO'))).toContain('flags=U');
  connection.close();
});

test('only SHUTDOWN NOSAVE stops a server that is busy with a script', async () => {
  const server = await start({ args: ['--busy-reply-threshold', '10'] });
  const [runner, operator] = [await server.connect(), await server.connect()];
  runner.write(['EVAL', 'while true do end', 0]);
  await vi.waitFor(() => expect(operator.call('PING')).rejects.toThrow(/^BUSY/), 20_000);
  await expect(operator.call('SHUTDOWN')).rejects.toThrow(/^BUSY/);
  await expect(operator.call('SHUTDOWN', 'NOSAVE')).rejects.toThrow(/closed|lost/);
  expect(await server.exited).toBe(0);
});

test('a daemon is ready when the command returns, and logs to its file', async () => {
  const [dir, port] = [scratchDirectory(), await freePort()];
  const config = `daemonize yes\nbind 127.0.0.1\nport ${port}\ndir "${dir}"\npidfile pid\nlogfile log`;
  expect(runToEnd(['-'], config)).toMatchObject({ status: 0, stdout: '', stderr: '' });
  const connection = await RedisConnection.open({ port });
  const pid = (await readInfo(connection)).process_id;
  const pidFile = readFileSync(join(dir, 'pid'), 'utf8');
  await expect(connection.call('SHUTDOWN', 'NOSAVE')).rejects.toThrow();
  expect(pidFile).toBe(`${pid}\n`);
  await vi.waitFor(() => expect(existsSync(join(dir, 'pid'))).toBe(false), 20_000);
  expect(readFileSync(join(dir, 'log'), 'utf8')).toMatch(/Ready to accept.*bye bye/s);
});

test('what CONFIG REWRITE wrote holds after a restart', async () => {
  const dir = scratchDirectory({ 'redis.conf': '# mine\nhz 20\n' });
  const options = { dir, configFile: join(dir, 'redis.conf') };
  const first = await start(options);
  const connection = await first.connect();
  await connection.call('CONFIG', 'SET', 'hz', 30, 'masterauth', 'a "b"\nport 1');
  await connection.call('CONFIG', 'REWRITE');
  await first.stop();
  expect(readFileSync(options.configFile, 'utf8')).toMatch(/^# mine\nhz 30\n/);
  const restarted = await (await start(options)).connect();
  expect(plain(await restarted.call('CONFIG', 'GET', 'masterauth'))).toEqual(['masterauth', 'a "b"\nport 1']);
});

test.skipIf(!readIfAllowed(DEBIAN_CONFIG))("Debian's redis.conf starts the server", async () => {
  const stock = readFileSync(DEBIAN_CONFIG, 'utf8').replace(/^(dir|logfile|pidfile|daemonize) .*/gm, '');
  const dir = scratchDirectory({ 'redis.conf': stock });
  const connection = await (await start({ dir, configFile: join(dir, 'redis.conf') })).connect();
  expect(plain(await connection.call('PING'))).toBe('PONG');
});

test('an embedded server is silent, and leaves nothing that keeps the process alive', () => {
  const program = `
    import { createServer } from ${JSON.stringify(new URL('../dist/index.js', import.meta.url))};
    const server = await createServer();
    await server.call('SET', 'k', 'v', 'EX', 1000);
    server.call('BLPOP', 'list', 1000).catch(() => {});
    await server.close();
    console.log(process.listenerCount('SIGTERM'), process.moduleLoadList.includes('NativeModule tls'));`;
  const result = spawnSync(process.execPath, ['--input-type=module', '-e', program], {
    encoding: 'utf8',
    timeout: 30_000,
  });
  expect(result).toMatchObject({ status: 0, stdout: '0 false\n', stderr: '' });
});

test('under syslog-enabled the log also goes through the logger program', async () => {
  const dir = scratchDirectory();
  writeFileSync(join(dir, 'logger'), '#!/bin/sh\n{ echo "$@"; cat; } >> "$0.out"\n', { mode: 0o755 });
  vi.stubEnv('PATH', `${dir}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  await start({ args: ['--syslog-enabled', 'yes', '--syslog-ident', 'cache'] });
  await vi.waitFor(() =>
    expect(readIfAllowed(join(dir, 'logger.out'))).toMatch(/-t cache -p local0.notice\n(.*\n)*Ready to accept/),
  );
});
