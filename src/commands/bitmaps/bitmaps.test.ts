import { expect, test } from 'vitest';
import { testRecording } from '../../../test/support/recordings.ts';
import { testServer } from '../../../test/support/test-server.ts';

test('SETBIT grows a string, and propagates nothing when it changes nothing', () => {
  const { run, effects } = testServer();
  expect([run('SETBIT k 9 0'), run('SETBIT k 9 0'), run('SETBIT k 9 1'), run('SETBIT k 9 1')]).toEqual([0, 0, 0, 1]);
  expect(run('GET k')).toBe('\x00\x40');
  expect(effects()).toEqual(['SETBIT k 9 0', 'SETBIT k 9 1']);
});

test('an offset past proto-max-bulk-len is refused before anything is allocated', () => {
  const { run, raw } = testServer({ config: ['proto-max-bulk-len 1mb'] });
  for (const line of ['SETBIT k 8388608 1', 'BITFIELD k SET u8 #1048576 1', 'SETBIT k 9223372036854775807 1'])
    expect(raw(line)).toBe('-ERR bit offset is not an integer or out of range\r\n');
  expect(run('EXISTS k')).toBe(0);
  expect(run('SETBIT k 8388607 1')).toBe(0);
});

test('ranges count in bytes or bits, from either end', () => {
  const { run } = testServer();
  run('SET k foobar');
  expect([run('BITCOUNT k'), run('BITCOUNT k 1 1'), run('BITCOUNT k 5 30 BIT')]).toEqual([26, 6, 17]);
  expect([run('BITCOUNT k -100 -200'), run('BITCOUNT k -200 -100')]).toEqual([0, 4]);
});

test('BITPOS finds a clear bit past the string only when the range has no end', () => {
  const { run } = testServer();
  run('SET', 'k', '\xff\xff');
  expect([run('BITPOS k 0'), run('BITPOS k 0 0 -1'), run('BITPOS k 0 2')]).toEqual([16, -1, -1]);
});

test('BITOP may overwrite one of its sources, and an empty result deletes the key', () => {
  const { run } = testServer();
  run('SET k 12345');
  expect(run('BITOP NOT k k')).toBe(5);
  expect(run('GET k')).toBe('\xce\xcd\xcc\xcb\xca');
  expect([run('BITOP OR k missing'), run('EXISTS k')]).toEqual([0, 0]);
});

test('BITFIELD wraps, saturates or fails, exactly to 64 bits', () => {
  const { run, raw } = testServer();
  expect(run('BITFIELD k INCRBY u2 0 5 OVERFLOW SAT INCRBY i8 #1 -500 OVERFLOW FAIL INCRBY u2 0 3')).toEqual([
    1,
    -128,
    null,
  ]);
  expect(raw('BITFIELD wide SET i64 3 9223372036854775807 INCRBY i64 3 1')).toBe(
    '*2\r\n:0\r\n:-9223372036854775808\r\n',
  );
});

test('a BITFIELD that only grows the string is still propagated', () => {
  const { run, effects } = testServer();
  expect(run('BITFIELD k OVERFLOW FAIL SET u2 100 7')).toEqual([null]);
  expect(effects()).toHaveLength(1);
});

testRecording('core', { only: /bitop/ });
testRecording('valkey', { only: /^bitcount/ });

test.each<[string, (x: number, y: number, z: number) => number]>([
  ['DIFF', (x, y, z) => x & ~(y | z)],
  ['DIFF1', (x, y, z) => ~x & (y | z)],
  ['ANDOR', (x, y, z) => x & (y | z)],
  ['ONE', (x, y, z) => (x ^ y ^ z) & ~(x & y & z)],
])('BITOP %s pads short sources, and propagates its result', (operator, combine) => {
  const { run, effects } = testServer();
  const sources = [150, 203, 140].map((length) => Array.from({ length }, (_, index) => (index * length + 77) % 256));
  run('MSET', ...sources.flatMap((bytes, index) => [`k${index}`, String.fromCharCode(...bytes)]));
  const expected = String.fromCharCode(
    ...sources[1].map((y, at) => combine(sources[0][at] ?? 0, y, sources[2][at] ?? 0)),
  );
  expect([run(`BITOP ${operator} k0 k0 k1 k2`), run('GET k0')]).toEqual([203, expected]);
  run(`BITOP ${operator} k0 none none`);
  expect(effects().slice(1)).toEqual([`SET k0 ${expected}`, 'DEL k0']);
});

test('BITCOUNT without an end counts to the last byte', () => {
  const { run } = testServer();
  run('SET k abc');
  expect(run('BITCOUNT k 1')).toBe(7);
});

test('BITOP into a string of the same length replaces it like any other, even if that is a source', () => {
  const { run } = testServer();
  const [length, ones] = [20_000, '\x01'.repeat(20_000)];
  run('MSET', 'to', '\x03'.repeat(length), 'other', '\x02'.repeat(length));
  run('EXPIRE to 100');
  expect(run('BITOP XOR to other to')).toBe(length);
  expect([run('GET to'), run('TTL to')]).toEqual([ones, -1]);
  expect(run('BITOP DIFF1 to to other to')).toBe(length);
  expect(run('GET to')).toBe(run('GET other'));
});
