import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

function serverWithCache(options, lines = [], config = []) {
  const server = testServer({ config });
  const cache = server.connect();
  cache.run('HELLO 3');
  expect(cache.run(`CLIENT TRACKING ON ${options}`)).toBe('OK');
  for (const line of lines) cache.send(line);
  const pushes = cache.read().filter((reply) => reply?.[0] === 'invalidate');
  const invalidated = () => [...pushes.splice(0), ...cache.read()].map(([, keys]) => keys);
  return { ...server, cache, invalidated };
}

test('a key that was read is invalidated once, in whichever database it changes', () => {
  const { run, invalidated } = serverWithCache('', ['MGET a b', 'SET c 1']);
  for (const line of ['SET a 1', 'SET a 2', 'SET c 2', 'SELECT 1', 'SET b 1']) run(line);
  expect(invalidated()).toEqual([['a'], ['b']]);
});

test("a client's own change is reported after the whole reply, unless it said NOLOOP", () => {
  const lines = ['MULTI', 'GET a', 'SET a 1', 'PING', 'EXEC'];
  const { cache } = serverWithCache('', lines.slice(0, -1));
  cache.send('EXEC');
  expect(cache.read()).toEqual([
    [null, 'OK', 'PONG'],
    ['invalidate', ['a']],
  ]);
  expect(serverWithCache('NOLOOP', lines).invalidated()).toEqual([]);
});

test('an expiry is reported even under NOLOOP, to the client that finds it', () => {
  const { cache, time } = serverWithCache('NOLOOP', ['SET a 1 PX 10', 'GET a']);
  time.jump(20);
  cache.send('GET a');
  expect(cache.read()).toContainEqual(['invalidate', ['a']]);
});

test.each([
  ['OPTIN', 'YES', 'acd'],
  ['OPTOUT', 'NO', 'bef'],
])('under %s, CLIENT CACHING covers the next command or transaction only', (mode, answer, tracked) => {
  const caching = `CLIENT CACHING ${answer}`;
  const lines = [
    caching,
    'GET a',
    'GET b',
    caching,
    'MULTI',
    'GET c',
    'GET d',
    'EXEC',
    'GET e',
    caching,
    'GET',
    'GET f',
  ];
  const { run, invalidated } = serverWithCache(mode, lines);
  for (const key of 'abcdef') run('SET', key, 1);
  expect(invalidated().join('')).toBe(tracked);
});

test("BCAST sends a turn's changes under each prefix together", () => {
  const { run, invalidated } = serverWithCache('BCAST PREFIX a PREFIX b NOLOOP', ['SET a0 1']);
  run('MSET a2 1 b1 1 c1 1 a1 1 a2 2');
  expect(invalidated()).toEqual([['a1', 'a2'], ['b1']]);
});

test('prefixes may not overlap', () => {
  const { cache } = serverWithCache('BCAST PREFIX ab');
  expect(cache.run('CLIENT TRACKING ON BCAST PREFIX a').message).toMatch(/'a' overlaps with an existing prefix 'ab'/);
  expect(cache.run('CLIENT TRACKING ON BCAST PREFIX c PREFIX cd').message).toMatch(/another provided prefix 'cd'/);
  expect(cache.run('CLIENT TRACKINGINFO')).toEqual({ flags: ['on', 'bcast'], redirect: 0, prefixes: ['ab'] });
});

test('a RESP2 subscriber gets redirected invalidations, and its loss is reported', () => {
  const { run, connect, cache } = serverWithCache('');
  const target = connect();
  target.run('SUBSCRIBE __redis__:invalidate');
  for (const line of [`CLIENT TRACKING ON REDIRECT ${target.id}`, 'MGET a b']) cache.run(line);
  run('SET a 1');
  expect(target.read()).toEqual([['message', '__redis__:invalidate', ['a']]]);
  target.disconnect();
  run('SET b 1');
  expect(cache.read()).toEqual([['tracking-redir-broken', target.id]]);
  expect(cache.run('CLIENT INFO')).toMatch(new RegExp(` flags=tR .* redir=${target.id} `));
});

test('a flush invalidates everything', () => {
  const { run, invalidated } = serverWithCache('', ['GET a']);
  for (const line of ['FLUSHDB', 'SET a 1']) run(line);
  expect(invalidated()).toEqual([null]);
});

test('past tracking-table-max-keys the oldest keys are invalidated', () => {
  const keys = Array.from({ length: 500 }, (_, n) => `k${n}`);
  const { run, invalidated } = serverWithCache('', [`MGET ${keys.join(' ')}`], ['tracking-table-max-keys 2']);
  run('PING');
  expect(invalidated().flat()).toEqual(keys.slice(0, -2));
  expect(run('INFO stats')).toMatch(/tracking_total_keys:2\r\ntracking_total_items:2\r\n/);
});

test('after RESET a client hears nothing, and writes soon cost nothing again', () => {
  const { run, cache, engine } = serverWithCache('', ['GET a', 'RESET', 'HELLO 3']);
  run('SET a 1');
  expect([cache.run('CLIENT GETREDIR'), engine.keyspace.gate.keyChanged.isHeard]).toEqual([-1, false]);
});

test('an invalidation that a guard causes precedes the reply', () => {
  const { cache } = serverWithCache('', ['MGET a b'], ['tracking-table-max-keys 1']);
  cache.send('PING');
  expect(cache.read()).toEqual([['invalidate', ['a']], 'PONG']);
});

test('a script has the keys that it reads tracked, not those that it declares', () => {
  const { run, invalidated } = serverWithCache('', [`EVAL_RO "redis.call('GET', 'b')" 2 a b`]);
  run('MSET a 1 b 1');
  expect(invalidated()).toEqual([['b']]);
});
