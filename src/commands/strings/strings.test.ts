import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

test('a string keeps its bytes through every change of encoding', () => {
  const { run } = testServer();
  const cases = [
    ['12', 'int'],
    ['-9223372036854775808', 'int'],
    ['9223372036854775808', 'embstr'],
    ['012', 'embstr'],
    ['', 'embstr'],
    ['\0\xff'.repeat(22), 'embstr'],
    ['x'.repeat(45), 'raw'],
    ['y'.repeat(100_000), 'raw'],
  ];
  for (const [before] of cases) {
    for (const [value, encoding] of cases) {
      run('SET', 'k', before, 'EX', 100);
      run('SET', 'k', value, 'KEEPTTL');
      expect([run('GET k'), run('OBJECT ENCODING k'), run('TTL k')]).toEqual([value, encoding, 100]);
    }
  }
});

test('SET obeys its conditions, and GET returns the old value either way', () => {
  const { run } = testServer();
  expect([run('SET k 1 XX'), run('SET k 1 IFEQ 1'), run('SET k 1 IFNE 1'), run('SET k 2 NX GET')]).toEqual([
    null,
    null,
    'OK',
    '1',
  ]);
  expect([run('SET k 2 IFEQ 0'), run('SET k 2 IFNE 1'), run('SET k 2 IFEQ 1 GET'), run('GETSET k 3')]).toEqual([
    null,
    null,
    '1',
    '2',
  ]);
  expect([run('SETNX k 4'), run('MSETNX j 1 k 4'), run('MGET j k'), run('MSETNX j 1 i 2')]).toEqual([
    0,
    0,
    [null, '3'],
    1,
  ]);
});

test.each(['NX XX', 'EX 1 PX 1', 'EX 1 KEEPTTL', 'EX', 'NX IFEQ a', 'PERSIST'])('SET refuses %s', (options) => {
  expect(testServer().run(`SET k v ${options}`)).toEqual(new Error('ERR syntax error'));
});

test.each(['SET k v EX 0', 'SET k v PX 9223372036854775807', 'SETEX k 9223372036854775 v', 'PSETEX k -1 v'])(
  '%s is an invalid time',
  (line) => {
    const { run } = testServer();
    expect(run(line)).toEqual(new Error(`ERR invalid expire time in '${line.split(' ')[0].toLowerCase()}' command`));
    expect(run('EXISTS k')).toBe(0);
  },
);

test('effects are absolute, exact and known to Redis 7.0', () => {
  const { client, effects, time } = testServer();
  const now = time.clock.nowMs();
  const pairs = [
    ['SETEX k 10 1', `SET k 1 PXAT ${now + 10_000}`],
    ['SET k 2 IFEQ 1 KEEPTTL', 'SET k 2 KEEPTTL'],
    ['INCRBYFLOAT k 0.5', 'SET k 2.5 KEEPTTL'],
    ['GETEX k PX 5', `PEXPIREAT k ${now + 5}`],
    ['GETEX k PERSIST', 'PERSIST k'],
    ['GETDEL k', 'DEL k'],
    ['GETSET k 1', 'SET k 1'],
    ['DELIFEQ k 1', 'DEL k'],
  ];
  for (const [line] of pairs) client.send(line);
  expect(effects()).toEqual(pairs.map(([, effect]) => effect));
});

test('DELEX deletes only when its condition holds', () => {
  const { run } = testServer();
  run('MSET a 1 b 1 c 1');
  expect([run('DELEX a IFEQ 2'), run('DELEX a IFNE 1'), run('DELIFEQ a 2'), run('DELEX none IFNE 1')]).toEqual([
    0, 0, 0, 0,
  ]);
  expect([run('DELEX a IFEQ 1'), run('DELEX b IFNE 2'), run('DELEX c'), run('DBSIZE')]).toEqual([1, 1, 1, 0]);
});

test('counters are exact to 64 bits', () => {
  const { run } = testServer();
  expect([run('INCRBY n 9007199254740991'), run('INCR n'), run('INCR n')]).toEqual([
    2 ** 53 - 1,
    2n ** 53n,
    2n ** 53n + 1n,
  ]);
  expect(run('INCRBY n 9223372036854775807')).toEqual(new Error('ERR increment or decrement would overflow'));
  expect(run('DECRBY n -9223372036854775808')).toEqual(new Error('ERR decrement would overflow'));
  expect([run('DECRBY n 9007199254740993'), run('DECRBY n 0'), run('DECR n'), run('GET n')]).toEqual([0, 0, -1, '-1']);
  expect([run('INCRBYFLOAT f 0.1'), run('INCRBYFLOAT f 0.2')]).toEqual(['0.1', '0.3']);
});

test('ranges clamp, pad with zero bytes, and stop at proto-max-bulk-len', () => {
  const { run } = testServer();
  expect([
    run('SETRANGE k 5 ""'),
    run('EXISTS k'),
    run('APPEND k 12'),
    run('APPEND k 3'),
    run('SETRANGE k 5 x'),
  ]).toEqual([0, 0, 2, 3, 6]);
  expect([run('GETRANGE k 0 -1'), run('SUBSTR k -100 1'), run('GETRANGE k 3 2'), run('GETRANGE k 0 -100')]).toEqual([
    '123\0\0x',
    '12',
    '',
    '1',
  ]);
  expect(run('SETRANGE k 536870912 x')).toEqual(
    new Error('ERR string exceeds maximum allowed size (proto-max-bulk-len)'),
  );
  expect(run('STRLEN k')).toBe(6);
});

test('LCS finds the subsequence and its stretches, and refuses a table that is too big', () => {
  const { run } = testServer();
  run('MSET a respite b despise');
  expect([run('LCS a b'), run('LCS a b LEN'), run('LCS a none')]).toEqual(['espie', 5, '']);
  expect(run('LCS a b IDX MINMATCHLEN 2 WITHMATCHLEN')).toEqual(['matches', [[[1, 4], [1, 4], 4]], 'len', 5]);
  run('SETRANGE a 100000 x');
  expect(run('LCS a a').message).toMatch(/^ERR Insufficient memory/);
});

test.each([44, 45, 128, 129])(
  'a string of %i bytes has the encoding that Redis gives it, and can be edited',
  (length) => {
    const { run } = testServer();
    const value = 'v'.repeat(length);
    run('SET', 'a', value);
    run('COPY a b');
    run('RENAME b a-longer-name');
    expect(run('OBJECT ENCODING a-longer-name')).toBe(length > 44 ? 'raw' : 'embstr');
    expect(run('APPEND a-longer-name !')).toBe(length + 1);
    expect(run('MGET a a-longer-name')).toEqual([value, `${value}!`]);
  },
);
