import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { freePort } from '../support/server-process.ts';

// The built package has the thread's program ready, which the source would have to bundle first.
const { createServer } = createRequire(import.meta.url)('respite');

async function start(options = {}) {
  const server = await createServer({ thread: true, ...options });
  onTestFinished(() => server.close());
  return server;
}

test("a slow command does not use the application's thread", async () => {
  const server = await start();
  const before = performance.eventLoopUtilization();
  await server.call('EVAL', 'for i = 1, 3e5 do redis.call("INCR", KEYS[1]) end', 1, 'count');
  expect(performance.eventLoopUtilization(before).utilization).toBeLessThan(0.5);
});

test('close() ends the thread, even behind an endless script', async () => {
  const server = await start({ config: { 'busy-reply-threshold': 10 } });
  const endless = server.call('EVAL', 'while true do end', 0).catch(({ code }) => code);
  await server.close();
  expect(await endless).toBe('RESPITE_CLOSED');
});

test('the server goes on while the application is blocked', async () => {
  const dir = scratchDirectory();
  const server = await start({ dir });
  const reply = server.call('SET', 'key', 'written meanwhile');
  await undefined;
  const aof = (await server.files()).find(({ name }) => name.endsWith('incr.aof'));
  const deadlineMs = Date.now() + 30_000;
  while (!readFileSync(join(dir, aof.name), 'latin1').includes('meanwhile'))
    expect(Date.now()).toBeLessThan(deadlineMs);
  expect(await reply).toBe('OK');
});

test('clients, the log, backup and reset work, and the URL follows CONFIG SET', async () => {
  const lines = [];
  const server = await start({ log: (line) => lines.push(line) });
  await server.call('CONFIG', 'SET', 'port', await freePort());
  for (const client of [new Redis(server.url), new Redis(server.ioredisOptions)]) {
    await client.incr('count');
    await client.quit();
  }
  const dir = scratchDirectory();
  await server.backup(join(dir, 'dump.rdb'));
  await server.reset();
  expect(await server.call('GET', 'count')).toBe(null);
  expect(await (await start({ dir })).call('GET', 'count')).toBe('2');
  expect(lines.join('\n')).toContain('Ready to accept connections');
});

test('SHUTDOWN resolves closed, and a failure to start rejects with its code', async () => {
  const server = await start();
  await expect(start({ port: server.port })).rejects.toMatchObject({ code: 'RESPITE_PORT_IN_USE' });
  await expect(start({ config: { nonsense: 1 } })).rejects.toMatchObject({ code: 'RESPITE_INVALID_CONFIG' });
  await expect(start({ config: { port: () => 1 } })).rejects.toMatchObject({ code: 'RESPITE_INVALID_ARGUMENT' });
  await expect(server.call('SHUTDOWN')).rejects.toMatchObject({ code: 'RESPITE_CLOSED' });
  expect(await server.closed).toBeUndefined();
});

test("what needs the server on the application's thread is refused by name", async () => {
  const server = await start({ listen: false });
  expect(() => server.url).toThrow('listens on no port');
  expect(() => server.clock.advance(1)).toThrow(/^clock needs .* thread/);
  expect(() => server.faults.fail('GET')).toThrow(/^faults needs .* thread/);
  await expect(server.checkpoint()).rejects.toMatchObject({ code: 'RESPITE_UNAVAILABLE' });
  await expect(start({ clock: 'frozen' })).rejects.toThrow(/^clock: 'frozen' needs/);
});
