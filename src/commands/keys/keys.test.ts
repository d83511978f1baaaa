import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { Slice } from '../../protocol/slice.ts';

test('RENAME, MOVE and COPY carry the value and its TTL, and drop the TTL that they replace', () => {
  const { run } = testServer();
  run('SET a value EX 100');
  run('SET plain 1');
  run('SET b other EX 5');
  expect([run('RENAMENX a b'), run('RENAME a b'), run('EXISTS a'), run('TTL b')]).toEqual([0, 'OK', 0, 100]);
  expect([run('COPY b c'), run('COPY plain c'), run('TTL c'), run('COPY plain c REPLACE'), run('TTL c')]).toEqual([
    1, 0, 100, 1, -1,
  ]);
  expect([run('MOVE b 1'), run('SELECT 1'), run('GET b'), run('TTL b'), run('RENAME b b')]).toEqual([
    1,
    'OK',
    'value',
    100,
    'OK',
  ]);
  expect(run('RENAME none x')).toEqual(new Error('ERR no such key'));
  expect(run('MOVE b 16')).toEqual(new Error('ERR DB index is out of range'));
});

test('SWAPDB shows clients the other database at once, TTLs included', () => {
  const { run } = testServer();
  run('SET k v EX 100');
  expect([run('SWAPDB 0 1'), run('DBSIZE'), run('SELECT 1'), run('TTL k'), run('FLUSHDB'), run('TYPE k')]).toEqual([
    'OK',
    0,
    'OK',
    100,
    'OK',
    'none',
  ]);
});

test('SCAN and KEYS list the live keys that match', () => {
  const { run, time } = testServer();
  for (let i = 0; i < 500; i++) run(`SET key:${i} v`);
  run('SET key:1gone v PX 1');
  time.jump(2);
  const expected = Array.from({ length: 500 }, (_, i) => `key:${i}`)
    .filter((key) => key.startsWith('key:1'))
    .sort();
  expect(run('KEYS key:1*').sort()).toEqual(expected);
  const found = [];
  let cursor = '0';
  do {
    const [next, keys] = run(`SCAN ${cursor} MATCH key:1* TYPE STRING`);
    cursor = next;
    found.push(...keys);
  } while (cursor !== '0');
  expect(found.sort()).toEqual(expected);
  expect(run('DBSIZE')).toBe(500);
  for (const bad of ['""', '-1', 'x', '18446744073709551616'])
    expect(run(`SCAN ${bad}`)).toEqual(new Error('ERR invalid cursor'));
});

test('a key expires just after its time, and a lookup propagates that as DEL', () => {
  const { run, effects, time } = testServer();
  run('SET k v PX 100');
  effects();
  time.jump(100);
  expect(run('PTTL k')).toBe(0);
  time.jump(1);
  expect([run('RANDOMKEY'), run('DBSIZE'), effects()]).toEqual([null, 0, ['DEL k']]);
});

test('expired keys that nobody asks for are deleted until few are left', () => {
  const { run, effects, time } = testServer();
  for (let i = 0; i < 2000; i++) run(`SET k${i} v PX ${i < 1900 ? 50 : 1_000_000}`);
  effects();
  time.advance(100);
  // One cycle stops at a sample with few stale keys, which by chance can come while a third still are.
  expect(run('DBSIZE')).toBeLessThan(250);
  time.advance(10_000);
  expect(run('DBSIZE')).toBe(100);
  expect(effects().filter((effect) => effect.startsWith('DEL '))).toHaveLength(1900);
});

test('EXPIRE obeys its conditions, where no TTL counts as the latest', () => {
  const { run } = testServer();
  run('SET k v');
  const steps = ['10 XX', '10 GT', '10 LT', '20 NX', '20 LT', '10 GT', '20 XX GT'];
  expect(steps.map((step) => run(`EXPIRE k ${step}`))).toEqual([0, 0, 1, 0, 0, 0, 1]);
  expect([run('PERSIST k'), run('PERSIST k'), run('EXPIRE k -1'), run('TTL k')]).toEqual([1, 0, 1, -2]);
});

test('expiry times are exact to 64 bits', () => {
  const { run } = testServer();
  run('SET k v');
  run('PEXPIREAT k 9223372036854775000');
  expect([run('PEXPIRETIME k'), run('EXPIRETIME k')]).toEqual([9223372036854775000n, 9223372036854775n]);
  expect(run('EXPIREAT k 9223372036854776')).toEqual(new Error("ERR invalid expire time in 'expireat' command"));
});

test('reading a key resets its idle time, and inspecting it does not', () => {
  const { run, time } = testServer();
  run('SET k v');
  time.advance(5000);
  expect([
    run('TYPE k'),
    run('EXISTS k k'),
    run('OBJECT IDLETIME k'),
    run('TOUCH k'),
    run('OBJECT IDLETIME k'),
  ]).toEqual(['string', 2, 5, 1, 0]);
});

test('a flushed database is empty at once, and its memory comes back in the background', () => {
  const { engine, run, client, time } = testServer({ replays: false, config: ['enable-debug-command yes'] });
  const { arena } = engine.keyspace.gate.store;
  run('DEBUG POPULATE 20000');
  const { block, start, end } = Slice.of('FLUSHALL\r\nDBSIZE\r\n');
  client.connection.receive(block, start, end);
  expect(arena.usedBytes).toBeGreaterThan(500_000);
  time.settle();
  expect([client.read(), arena.usedBytes]).toEqual([['OK', 0], 0]);
});

test('a missing key is announced to subscribers by TYPE, but not by OBJECT', () => {
  const { run, connect } = testServer({ config: ['notify-keyspace-events Em'] });
  const subscriber = connect();
  subscriber.run('SUBSCRIBE __keyevent@0__:keymiss');
  run('OBJECT ENCODING a');
  run('TYPE b');
  expect(subscriber.read()).toEqual([['message', '__keyevent@0__:keymiss', 'b']]);
});

test('RANDOMKEY ends while writes are paused and every key is past its time', () => {
  const { run, time } = testServer();
  run('SET k v PX 5');
  run('CLIENT PAUSE 10000 WRITE');
  time.advance(100);
  expect(run('RANDOMKEY')).toBe('k');
});
