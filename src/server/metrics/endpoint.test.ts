import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { createServer } from '../../../test/support/embedded-server.ts';
import { freePort } from '../../../test/support/server-process.ts';

test('/metrics gives INFO under the names of redis_exporter, and closes with its server', async () => {
  const port = await freePort();
  const server = await createServer({ config: { 'metrics-port': port, maxmemory: '64mb' } });
  await server.call('SET', 'secret', 1, 'EX', 100);
  await server.call('EVAL', 'return {err = ARGV[1]}', 0, 'A"\\B oops').catch(String);
  const lines = (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).trimEnd().split('\n');
  expect(lines).toEqual(
    expect.arrayContaining([
      'redis_up 1',
      'redis_memory_max_bytes 67108864',
      'redis_db_keys_expiring{db="db0"} 1',
      '# TYPE redis_commands_total counter',
      'redis_commands_total{cmd="set"} 1',
      'redis_aof_last_write_status 1',
      'redis_errors_total{err="A\\"\\\\B"} 1',
    ]),
  );
  for (const line of lines) expect(line).toMatch(/^(# TYPE \w+ (gauge|counter)|\w+(\{.*\})? -?[\d.e+-]+)$/);
  const idle = connect(port, '127.0.0.1').on('error', () => {});
  await once(idle, 'connect');
  await server.close();
  await expect(fetch(`http://127.0.0.1:${port}/health`)).rejects.toThrow();
});

test('/health fails while a script keeps the server busy, and CONFIG SET opens and closes the port', async () => {
  await using server = await createServer({ config: { 'busy-reply-threshold': 1 } });
  const port = await freePort();
  const statusOf = async (path, init?) => (await fetch(`http://127.0.0.1:${port}${path}`, init)).status;
  await server.call('CONFIG', 'SET', 'metrics-port', port);
  expect([await statusOf('/health'), await statusOf('/'), await statusOf('/health', { method: 'POST' })]).toEqual([
    200, 404, 405,
  ]);
  const killed = server.call('EVAL', 'while true do end', 0).catch(String);
  await expect.poll(() => statusOf('/health'), { timeout: 20_000 }).toBe(503);
  server.connect().end('SCRIPT KILL\r\n');
  await killed;
  await server.call('CONFIG', 'SET', 'metrics-port', 0);
  await expect(statusOf('/health')).rejects.toThrow();
});

test('/health of a replica names the command of its master that it could not run', async () => {
  await using master = await createServer({ config: { 'enable-debug-command': 'yes', 'repl-diskless-sync-delay': 0 } });
  const port = await freePort();
  await using replica = await createServer({ config: { 'metrics-port': port } });
  await replica.call('REPLICAOF', '127.0.0.1', master.port);
  await expect.poll(() => replica.call('ROLE'), { timeout: 20_000 }).toContain('connected');
  await master.call('DEBUG', 'REPLICATE', 'NOSUCHCOMMAND', 'secret');
  const health = () =>
    fetch(`http://127.0.0.1:${port}/health`).then(async (reply) => [reply.status, await reply.text()]);
  await expect
    .poll(health, { timeout: 20_000 })
    .toEqual([503, "lacks a write of its master: unknown command 'NOSUCHCOMMAND'\n"]);
});
