import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import type { RedisConnection } from '../src/platform/redis-connection.ts';
import { createServer } from './support/embedded-server.ts';
import { describeWithRedis } from './support/interop.ts';
import { readInfo } from './support/replies.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { type Executable, REDIS, RESPITE, ServerProcess } from './support/server-process.ts';

async function start(executable: Executable, dir: string, ...args: string[]) {
  // A config file keeps the server's own defaults in force.
  const configFile = join(scratchDirectory({ 'redis.conf': 'enable-debug-command yes\n' }), 'redis.conf');
  const server = await ServerProcess.start(executable, { dir, configFile, args });
  onTestFinished(async () => void (await server.stop('SIGKILL')));
  return server;
}

async function text(connection: RedisConnection, ...command: string[]): Promise<string> {
  const reply = await connection.call(...command);
  return String('value' in reply ? reply.value : '');
}

test('under default settings, kill -9 in the middle of writes, saves and rewrites loses nothing acknowledged', async () => {
  const dir = scratchDirectory();
  const acknowledged = [0, 0, 0, 0];
  for (let round = 0; round < 6; round++) {
    const server = await start(RESPITE, dir, '--auto-aof-rewrite-min-size', '16kb');
    const control = await server.connect();
    for (const [i, count] of acknowledged.entries()) {
      const length = Number(await text(control, 'LLEN', `list:${i}`));
      expect([count, count + 1]).toContain(length);
      acknowledged[i] = length;
    }
    const target = acknowledged[0] + 300 + 137 * round;
    const write = async (i: number) => {
      const connection = await server.connect();
      for (;;) {
        const reply = await text(connection, 'RPUSH', `list:${i}`, 'x'.repeat(40)).catch(() => undefined);
        if (reply === undefined) return;
        expect(Number(reply)).toBe(++acknowledged[i]);
        if (i === 0 && acknowledged[0] === target - 2 * round - 1)
          control.call(round % 2 === 0 ? 'BGREWRITEAOF' : 'BGSAVE').catch(() => {});
        if (i === 0 && acknowledged[0] === target) process.kill(server.pid, 'SIGKILL');
      }
    };
    await Promise.all(acknowledged.map((_, i) => write(i)));
  }
});

test.each(['short', 'long'.repeat(50)])('an embedded server is durable, private and alone in its dir', async (name) => {
  const dir = join(scratchDirectory(), name);
  mkdirSync(dir);
  const starts = await Promise.allSettled([1, 2, 3].map(() => createServer({ dir })));
  const servers = starts.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  const refusals = starts.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason.message] : []));
  expect(refusals).toEqual(Array(2).fill(expect.stringMatching(/Another server is using/)));
  await servers[0].call('SET', 'k', 'v');
  await servers[0].close();

  const entries = readdirSync(dir, { recursive: true }).map((entry) => statSync(join(dir, String(entry))));
  expect(readdirSync(dir, { recursive: true }).filter((name) => name.includes('.lock-'))).toEqual([]);
  if (process.platform !== 'win32') expect(entries.filter(({ mode }) => (mode & 0o077) !== 0)).toEqual([]);
  for (const appendonly of [undefined, false]) {
    const again = await createServer({ dir, config: { appendonly } });
    expect(await again.call('GET', 'k')).toBe('v');
    await again.close();
  }
});

test('close() waits for an AOF that has just been turned on', async () => {
  const dir = scratchDirectory();
  const server = await createServer({ dir, config: { appendonly: false, save: '', 'rdb-key-save-delay': 50_000 } });
  await server.call('SET', 'k', 'v');
  await server.call('CONFIG', 'SET', 'appendonly', 'yes');
  await server.close();
  const again = await createServer({ dir });
  expect(await again.call('GET', 'k')).toBe('v');
  await again.close();
});

test('close() during a command that holds the engine still saves', async () => {
  const options = { dir: scratchDirectory(), config: { appendonly: false, 'rdb-key-save-delay': 50_000 } };
  const server = await createServer(options);
  await server.call('SET', 'k', 'v');
  const saved = server.call('SAVE');
  await setImmediate();
  await server.close();
  expect(await saved).toBe('OK');
  const again = await createServer(options);
  expect(await again.call('GET', 'k')).toBe('v');
  await again.close();
});

async function writeEveryType(connection: RedisConnection, prefix: string): Promise<void> {
  const many = Array.from({ length: 600 }, (_, i) => String(i * 7));
  const lines = ['SET s v EX 9999', 'XADD x * f v', 'SADD few a b', 'PFADD p a', 'INCRBYFLOAT f 0.1', 'SPOP few'];
  const commands = [
    ...lines.map((line) => line.split(' ')),
    ...['RPUSH', 'SADD', 'HSET', 'ZADD'].map((name) => [name, name, ...many]),
  ];
  for (const [name, key, ...rest] of commands) await connection.call(name, prefix + key, ...rest);
  await connection.call('XGROUP', 'CREATE', `${prefix}x`, 'g', '0');
  await connection.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', `${prefix}x`, '>');
  await connection.call(
    'FUNCTION',
    'LOAD',
    `#!lua name=${prefix}\nredis.register_function('${prefix}', function() return 1 end)`,
  );
}

describeWithRedis('files move between respite and Redis', () => {
  test.each([
    ['respite', 'yes'],
    ['respite', 'no'],
    ['Redis', 'yes'],
    ['Redis', 'no'],
  ])('from %s, with aof-use-rdb-preamble %s', async (source, preamble) => {
    const [writer, reader] = source === 'respite' ? [RESPITE, REDIS] : [REDIS, RESPITE];
    const dir = scratchDirectory();
    const options = ['--aof-use-rdb-preamble', preamble, '--aof-timestamp-enabled', 'yes'];
    const server = await start(writer, dir, '--appendonly', 'yes', ...options);
    const connection = await server.connect();
    await writeEveryType(connection, 'base');
    await connection.call('BGREWRITEAOF');
    await expect
      .poll(async () => (await readInfo(connection, 'persistence')).aof_rewrite_in_progress, { timeout: 20_000 })
      .toBe('0');
    await connection.call('SELECT', '5');
    await writeEveryType(connection, 'tail');
    const digest = await text(connection, 'DEBUG', 'DIGEST');
    expect(digest).toMatch(/^(?!0+$)[\da-f]{40}$/);
    // Deno tells no exit code of a child that was signalled through its handle.
    process.kill(server.pid, 'SIGTERM');
    expect(await server.exited).toBe(0);

    if (source === 'respite') {
      const check = (tool: string, file: string) => execFileSync(tool, [join(dir, file)], { encoding: 'utf8' });
      expect(check('redis-check-aof', 'appendonlydir/appendonly.aof.manifest')).toMatch(/manifest are valid/);
      expect(check('redis-check-rdb', 'dump.rdb')).toMatch(/RDB looks OK/);
    }
    for (const appendonly of ['yes', 'no']) {
      const next = await start(reader, dir, '--appendonly', appendonly, '--save', '');
      const client = await next.connect();
      expect([await text(client, 'DEBUG', 'DIGEST'), await text(client, 'FCALL', 'base', '0')]).toEqual([digest, '1']);
      await next.stop();
    }
  });
});
