import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../../test/support/scratch-directory.ts';
import { createServer } from '../index.ts';
import { startCluster, startSentinel } from '../testing/index.ts';

async function codeOf(attempt) {
  try {
    return `no error, but ${await attempt()}`;
  } catch (error) {
    return error.code;
  }
}

test.each([
  [null, 'RESPITE_INVALID_ARGUMENT'],
  [{ prot: 1 }, 'RESPITE_INVALID_ARGUMENT'],
  [{ rest: 'yes' }, 'RESPITE_INVALID_ARGUMENT'],
  [{ port: -1 }, 'RESPITE_INVALID_CONFIG'],
  [{ config: { maxmemory: 'lots' } }, 'RESPITE_INVALID_CONFIG'],
  [{ config: { include: 'no-such.conf' } }, 'RESPITE_INVALID_CONFIG'],
  [{ config: { user: 'a on +nope' } }, 'RESPITE_INVALID_CONFIG'],
  [{ dir: join(import.meta.filename, 'data') }, 'RESPITE_START_FAILED'],
])('createServer(%j) rejects with %s', async (options, code) => {
  expect(await codeOf(() => createServer(options))).toBe(code);
});

test('a taken directory names its owner, whether or not the port is taken too', async () => {
  const dir = scratchDirectory();
  await using owner = await createServer({ dir, config: { save: '' } });
  const { port, url } = owner;
  const inUse = { code: 'RESPITE_DIR_IN_USE', pid: process.pid, url };
  await expect(createServer({ dir })).rejects.toMatchObject(inUse);
  await expect(createServer({ dir, port })).rejects.toMatchObject(inUse);
  expect(await codeOf(() => createServer({ dir: scratchDirectory(), port }))).toBe('RESPITE_PORT_IN_USE');
  expect(await codeOf(() => createServer({ config: { 'rest-port': port } }))).toBe('RESPITE_PORT_IN_USE');
});

test('damaged data is a failure to start', async () => {
  const dir = scratchDirectory();
  writeFileSync(join(dir, 'dump.rdb'), 'not a dump');
  expect(await codeOf(() => createServer({ dir }))).toBe('RESPITE_START_FAILED');
});

test("a server's methods give a code for every mistake", async () => {
  const server = await createServer({ listen: false });
  const mistakes = [
    () => server.call(),
    () => server.call('GET', {}),
    () => server.call('SUBSCRIBE', 'c'),
    () => server.clock.advance(-1),
    () => server.faults.fail(''),
    () => server.faults.fail('GET', { error: new Error('LOADING') }),
    () => server.faults.delay('GET', -1),
    () => server.restore({}),
    () => server.backup(),
  ];
  for (const mistake of mistakes) expect(await codeOf(mistake), String(mistake)).toBe('RESPITE_INVALID_ARGUMENT');
  expect(await codeOf(() => server.url)).toBe('RESPITE_UNAVAILABLE');
  expect(await codeOf(() => server.call('NOPE'))).toBe('RESPITE_ERROR_REPLY');
  expect(await server.call('EVAL', "return {{err = 'E'}}", 0)).toMatchObject([{ code: 'RESPITE_ERROR_REPLY' }]);
  const blocked = codeOf(() => server.call('BLPOP', 'k', 0));
  await server.close();
  expect(await blocked).toBe('RESPITE_CLOSED');
  for (const method of ['call', 'connect', 'reset', 'checkpoint', 'backup'])
    expect(await codeOf(() => server[method]('PING')), method).toBe('RESPITE_CLOSED');
});

test.each([startCluster, startSentinel])('%o gives a code when it cannot start', async (start) => {
  expect(await codeOf(() => start(null))).toBe('RESPITE_INVALID_ARGUMENT');
  expect(await codeOf(() => start({ config: { hz: 'fast' } }))).toBe('RESPITE_INVALID_CONFIG');
});

test('docs/errors.md explains every code', () => {
  const codesIn = (path) => new Set(readFileSync(new URL(path, import.meta.url), 'utf8').match(/RESPITE_[A-Z_]+/g));
  expect([...codesIn('../../docs/errors.md')]).toEqual(expect.arrayContaining([...codesIn('api-error.ts')]));
});
