import { afterAll, beforeAll, expect, test } from 'vitest';
import type { ServerProcess } from '../support/server-process.ts';
import { encode, exchange, HEAP_FULL, pipeline, startSmallServer, words } from './small-server.ts';

let server: ServerProcess;
beforeAll(async () => {
  server = await startSmallServer(40);
});
afterAll(() => server.stop('SIGKILL'));

const one = (line: string) => encode(words(line));
const many = (count: number, line: string) => pipeline(words(line), count);

/** Returns the end of a load's replies, once the server has shown that it can work again. */
async function survive(load: Buffer[], cleanUp = 'PING'): Promise<string> {
  const { end } = await exchange(server, ...load);
  const after = await exchange(server, one(cleanUp), encode(['EVAL', 'return #("x"):rep(1e6)', '0']));
  expect(after.end, server.log).toMatch(/:1000000\r\n$/);
  return end;
}

test('tracked keys are forgotten, with an invalidation, to make room for new ones', async () => {
  expect(await survive([one('HELLO 3'), one('CLIENT TRACKING ON'), many(300_000, 'GET k#')])).toMatch('invalidate');
});

test('a long transaction runs', async () => {
  const end = await survive([one('MULTI'), many(200_000, 'INCR n'), one('EXEC')]);
  expect(end).toMatch(/:200000\r\n$/);
});

test.each([
  ['watched keys', () => [many(100_000, 'WATCH k#')]],
  ['subscriptions', () => [many(100_000, 'SUBSCRIBE c#')]],
  ['patterns', () => [many(100_000, 'PSUBSCRIBE c#*')]],
  ['scripts', () => [pipeline(['SCRIPT', 'LOAD', `return # --${'x'.repeat(1000)}`], 32_000)], 'SCRIPT FLUSH'],
  ['long scripts', () => [encode(['EVAL', `local t return t${'.a'.repeat(200_000)}`, '0'])]],
])('%s are refused once the heap has no room', async (_name, load, cleanUp = undefined) => {
  expect(await survive(load(), cleanUp)).toMatch(new RegExp(`${HEAP_FULL.source}|not enough memory`, 'm'));
});

test('a signal that Redis ignores is ignored', async () => {
  process.kill(server.pid, 'SIGUSR2');
  await server.waitForLog(/SIGUSR2/);
  expect(await survive([one('PING')])).toBe('+PONG\r\n');
});

test('a tracked key may have a name that is larger than the heap', async () => {
  const name = 'k'.repeat(40_000_000);
  const load = [one('HELLO 3'), one('CLIENT TRACKING ON'), encode(['GET', name]), encode(['SET', name, 'v'])];
  expect(await survive(load, 'FLUSHALL')).toMatch(/kkk\r\n(\+OK\r\n)?$/);
});

// Last, since the users stay.
test('users are refused once the heap has no room', async () => {
  expect(await survive([many(100_000, 'ACL SETUSER u# on >secret# ~k#* +get')])).toMatch(HEAP_FULL);
  for (const line of ['ACL LIST', 'ACL USERS']) await survive([one(line)]);
});
