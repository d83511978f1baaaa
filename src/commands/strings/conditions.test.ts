import { describe, expect, test } from 'vitest';
import { testRecording } from '../../../test/support/recordings.ts';
import { testServer } from '../../../test/support/test-server.ts';

const LATER_MS = 4_000_000_000_000;
const HELLO_DIGEST = '9555e8555c62dcfd';

const TAKES_NX = 'Redis takes NX after IFDEQ, though not before it: a bug';
testRecording('core', {
  only: /^(random-)?(digest|set-conditions|delex|msetex|increx|strings)/,
  excused: { 'set-conditions-5/resp2': TAKES_NX, 'set-conditions-5/resp3': TAKES_NX },
});
testRecording('valkey', { only: /^delifeq/ });

describe('digests', () => {
  // As Redis 8.6 answers, at each length where XXH3 changes its method.
  test.each([
    [0, '2d06800538d394c2'],
    [3, '3eb6e2b5d17c28e0'],
    [8, '9ed4d0078bbbb211'],
    [16, '16853a6106b53ba5'],
    [33, 'fcbf6faeead53963'],
    [128, '822b7bab7cbec6f0'],
    [129, '7224e1a0bfff28cc'],
    [240, '107a0483ac57c8a8'],
    [241, 'bbf63cd47d5204d9'],
    [1024, 'e032700fbfa7fd98'],
    [1025, '218f9e490846417d'],
    [5000, 'b4fdbc03333a1588'],
    [40_000, 'f67fbed45c35a1cc'],
  ])('of %i bytes is %s', (length, digest) => {
    const { run } = testServer();
    run('SET', 'k', String.fromCharCode(...Array.from({ length }, (_, index) => (index * 37 + 200) % 251)));
    expect(run('DIGEST k')).toBe(digest);
  });

  test('decide SET and DELEX, in either letter case, which propagate without them', () => {
    const { run, effects } = testServer();
    expect(run(`SET k hello IFDEQ ${HELLO_DIGEST}`)).toBe(null);
    expect(run(`SET k hello IFDNE ${HELLO_DIGEST}`)).toBe('OK');
    expect(run(`DELEX k IFDNE ${HELLO_DIGEST}`)).toBe(0);
    expect(String(run('DELEX k IFDEQ 95'))).toContain('exactly 16 hexadecimal characters');
    expect(run(`DELEX k IFDEQ ${HELLO_DIGEST.toUpperCase()}`)).toBe(1);
    expect(effects()).toEqual(['SET k hello', 'DEL k']);
  });
});

test.each(['IFEQ a XX', 'IFEQ a NX', 'XX IFNE a', 'IFEQ a IFNE b'])('SET refuses %s', (conditions) => {
  expect(String(testServer().run(`SET k v ${conditions}`))).toContain('syntax error');
});

test('MSETEX sets all keys or none, and propagates as SET', () => {
  const { run, effects } = testServer();
  expect(run(`MSETEX 2 a 1 b 2 NX PXAT ${LATER_MS}`)).toBe(1);
  expect([run('MSETEX 2 c 3 b 3 NX'), run('MSETEX 2 b 3 c 3 XX'), run('MSETEX 1 a 4 KEEPTTL')]).toEqual([0, 0, 1]);
  expect([run('MGET a b c'), run('PEXPIRETIME a')]).toEqual([['4', '2', null], LATER_MS]);
  const first = [`SET a 1 PXAT ${LATER_MS}`, `SET b 2 PXAT ${LATER_MS}`];
  expect(effects()).toEqual(['MULTI', ...first, 'EXEC', 'SET a 4 KEEPTTL']);
});

describe('INCREX', () => {
  test('counts up to a bound within one window, and propagates as SET', () => {
    const { run, effects } = testServer();
    const hit = (expiresAtMs) => run(`INCREX k UBOUND 2 PXAT ${expiresAtMs} ENX`);
    expect([hit(LATER_MS), hit(LATER_MS + 1), hit(LATER_MS + 2)].join(' ')).toBe('1,1 2,1 2,0');
    expect(run('INCREX k BYINT -9 LBOUND -1 SATURATE PERSIST')).toEqual([-1, -3]);
    expect(run('INCREX k PXAT 1')).toEqual([0, 1]);
    expect(effects()).toEqual([`SET k 1 PXAT ${LATER_MS}`, 'SET k 2 KEEPTTL', 'SET k -1', 'DEL k']);
  });

  test('bounds floats, and treats an overflow as out of bounds', () => {
    const { run } = testServer();
    expect(run('INCREX k BYFLOAT 0.1')).toEqual(['0.1', '0.1']);
    expect(run('INCREX k BYFLOAT 5 UBOUND 0.3 SATURATE')).toEqual(['0.3', '0.2']);
    run('SET k 1e4932');
    expect(run('INCREX k BYFLOAT 1e4932')[1]).toBe('0');
    expect(run('INCREX k BYFLOAT 1e4932 SATURATE')[0]).toMatch(/^118973149535723176\d{4915}$/);
  });
});

test('DELEX needs the right to read only if it names a comparison', () => {
  const { run } = testServer();
  const flagsWith = (words) => run(`COMMAND GETKEYSANDFLAGS DELEX k ${words}`)[0][1];
  expect(flagsWith('junk x')).toEqual(['RM', 'delete']);
  expect(flagsWith('IFEQ x')).toEqual(['RW', 'access', 'delete']);
});
