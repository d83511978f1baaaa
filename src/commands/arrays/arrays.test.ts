import { describe, expect, test } from 'vitest';
import { testRecording } from '../../../test/support/recordings.ts';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { RdbError } from '../../codec/rdb-error.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import { Random } from '../../structures/random.ts';

const LAST = 2n ** 64n - 2n;
/** Where the trie's digits, the halves of an index and the kinds of number meet. */
const EDGES = [0n, 1024n, 2n ** 30n, 2n ** 32n, 2n ** 37n, 2n ** 53n, 2n ** 62n, 2n ** 63n, LAST];

testRecording('arrays');

test.each([1, 2, 3])('an array behaves as a map of indexes, with seed %i', (seed) => {
  const { run, engine } = testServer();
  const random = new Random(seed, 2, 3);
  const model = new Map<bigint, string>();
  const anyIndex = () => {
    const index = EDGES[random.below(EDGES.length)] + BigInt(random.below(140) - 70);
    return index < 0n ? -index : index > LAST ? LAST : index;
  };
  const between = (from, to) =>
    [...model.keys()]
      .filter((index) => (index - from) * (index - to) <= 0n)
      .sort((a, b) => (a < b === from < to ? -1 : 1));
  for (let step = 0; step < 1500; step++) {
    const [from, to] = [anyIndex(), anyIndex()];
    const roll = random.below(100);
    if (roll < 70) {
      const element = 'abcdefghijkl'.slice(random.below(13));
      expect(run('ARSET', 'a', `${from}`, element)).toBe(model.has(from) ? 0 : 1);
      model.set(from, element);
    } else if (roll < 85) {
      expect(run(`ARDEL a ${from}`)).toBe(Number(model.delete(from)));
    } else if (roll < 86) {
      expect(run(`ARDELRANGE a ${from} ${to}`)).toBe(between(from, to).filter((index) => model.delete(index)).length);
    } else {
      const found = (run(`ARSCAN a ${from} ${to}`) as unknown[]).map(String);
      expect(found).toEqual(between(from, to).map((index) => `${index},${model.get(index)}`));
      expect(run(`AROP a ${from} ${to} USED`)).toBe(found.length);
      expect(run(`ARGET a ${to}`)).toBe(model.get(to) ?? null);
      expect(String(run('ARLEN a'))).toBe(String((between(LAST, 0n)[0] ?? -1n) + 1n));
    }
  }
  expect(run(`ARDELRANGE a 0 ${LAST}`)).toBe(model.size);
  expect(engine.keyspace.gate.store.arena.usedBytes).toBeLessThan(2048);
});

test('memory follows the elements, and shrinks with them', () => {
  const { run } = testServer();
  const indexes = Array.from({ length: 2000 }, (_, index) => index);
  run('ARSET', 'dense', 0, ...indexes);
  run('ARMSET', 'sparse', ...indexes.flatMap((index) => [`${BigInt(index) * 9_007_199_254_740_881n}`, index]));
  expect(run('MEMORY USAGE dense')).toBeLessThan(10 * indexes.length);
  expect(run('MEMORY USAGE sparse')).toBeLessThan(40 * indexes.length);
  run('ARDELRANGE dense 1 1998');
  expect(run('MEMORY USAGE dense')).toBeLessThan(300);
});

test('a range may run backwards, and shows its gaps only to ARGETRANGE', () => {
  const { run } = testServer();
  run('ARMSET a 1 b 3 d');
  expect(run('ARGETRANGE a 4 0')).toEqual([null, 'd', null, 'b', null]);
  expect(run('ARSCAN a 4 0 LIMIT 1')).toEqual([[3, 'd']]);
  expect(run('ARMGET a 3 2')).toEqual(['d', null]);
  expect(String(run('ARGETRANGE a 0 1000000'))).toContain('range exceeds maximum');
});

test('a bad index refuses the whole write', () => {
  const { run } = testServer();
  for (const write of ['ARMSET a 0 x -1 y', `ARSET a ${LAST} x y`, `ARSET a ${LAST + 1n} x`])
    expect(run(write)).toBeInstanceOf(Error);
  expect(run('EXISTS a')).toBe(0);
});

test('the cursor runs out at the highest index, which is a big number in RESP3', () => {
  const { run, raw } = testServer();
  run('HELLO 3');
  run('ARINSERT a x');
  run(`ARSEEK a ${LAST}`);
  expect(raw('ARINSERT a y')).toBe(`(${LAST}\r\n`);
  run('RESTORE', 'b', 0, run('DUMP a') as string);
  expect([run('ARNEXT b'), String(run('ARINSERT b z'))]).toEqual([null, expect.stringContaining('overflow')]);
});

test('a ring keeps its newest elements and its TTL when it changes size', () => {
  const { run } = testServer();
  run('ARRING r 4 a b c d e f');
  run('EXPIRE r 100');
  expect(run('ARLASTITEMS r 3')).toEqual(['d', 'e', 'f']);
  expect([run('ARRING r 6 g'), run('ARGETRANGE r 0 4')]).toEqual([4, ['c', 'd', 'e', 'f', 'g']]);
  expect([run('ARRING r 2 h'), run('ARLASTITEMS r 9 REV'), run('TTL r')]).toEqual([0, ['h', 'g'], 100]);
});

test.each([
  ['0.1 0.2 text', 'SUM', '0.3'],
  ['9007199254740993 2', 'SUM', '9007199254740995'],
  ['1e30 1', 'MAX', '1e+30'],
  ['123456789012345665 1', 'MAX', '1.2345678901234566e+17'],
  ['0.00001 3', 'MIN', '1e-05'],
  ['-inf 3', 'MIN', '-inf'],
  ['4294967297 -1.9 1e30', 'XOR', -4294967298],
  ['text', 'OR', null],
])('AROP over %s gives a %s of %s', (elements, operation, result) => {
  const { run } = testServer();
  run(`ARSET a 0 ${elements}`);
  expect(run(`AROP a 0 9 ${operation}`)).toBe(result);
});

test.each([
  ['MATCH aab', [0]],
  ['MATCH abaB NOCASE', [1]],
  ['EXACT AAAB NOCASE GLOB c*', [0, 2]],
  ['RE ^a MATCH ba AND', [1]],
  ['RE (c+)+d', []],
])('ARGREP %s finds %j', (search, indexes) => {
  const { run } = testServer();
  run(`ARSET a 0 aaab abaAbAB ${'c'.repeat(5000)}`);
  expect(run(`ARGREP a - + ${search}`)).toEqual(indexes);
});

test('arrays have a class of events and an ACL category', () => {
  const { run, connect } = testServer({ config: ['notify-keyspace-events Ka'] });
  const subscriber = connect();
  subscriber.run('SUBSCRIBE __keyspace@0__:a');
  for (const write of ['ARSET a 0 x y', 'ARDEL a 5', 'ARDEL a 0', 'DEL a']) run(write);
  expect(subscriber.read().map((message) => message[2])).toEqual(['arset', 'ardel']);
  expect(run('ACL CAT array')).toHaveLength(18);
});

describe('the RDB form', () => {
  const fileOf = (value: string) => Buffer.from(`REDIS0014\x1c\x01a${value}\xff${'\0'.repeat(8)}`, 'latin1');
  const DOUBLE_ONE = '\x02\0\0\0\0\0\0\xf0\x3f';
  const EVERY_TAG = `\x04\x01\x06\0\0\x08eight888\x01\x01\xfe${'\xff'.repeat(7)}\x02${DOUBLE_ONE}\x09\x03\x02ab`;

  test('loads with each kind of element, and is written as version 14', () => {
    const { run, engine } = testServer({ replays: false });
    load(engine, fileOf(EVERY_TAG));
    expect([run('ARMGET a 0 1 2 9'), run('ARNEXT a')]).toEqual([['eight888', '-2', '1.0', 'ab'], 7]);
    expect(save(engine).toString('latin1', 0, 9)).toBe('REDIS0014');
  });

  test.each([
    ['duplicate array index', '\x02\0\x05\x03\x01a\x05\x03\x01b'],
    ['invalid array index', `\x01\0\x81${'\xff'.repeat(8)}\x03\x01a`],
    ['invalid array cursor', '\x01\x02\0\x03\x01a'],
    ['unknown kind of array element', '\x01\0\0\x04\x01a'],
    ['invalid number', '\x01\0\0\x02\0\0\0\0\0\0\xf0\x7f'],
  ])('is refused for: %s', (message, value) => {
    expect(() => load(testServer({ replays: false }).engine, fileOf(value))).toThrow(message);
  });

  test('is refused or loads soundly, whatever bytes are changed, added or cut', () => {
    const { run, engine } = testServer({ replays: false });
    const random = new Random(1, 2, 3);
    let loaded = 0;
    for (let round = 0; round < 1500; round++) {
      const bytes = [...EVERY_TAG];
      for (let edits = 1 + random.below(3); edits > 0; edits--) {
        const byte = String.fromCharCode([random.below(5), 0x80, 0x81, 0xc3, random.below(256)][random.below(5)]);
        bytes.splice(random.below(bytes.length), random.below(2), ...(random.below(4) > 0 ? [byte] : []));
      }
      run('FLUSHALL');
      try {
        load(engine, fileOf(bytes.join('')));
      } catch (error) {
        if (error instanceof RdbError) continue;
        throw error;
      }
      loaded++;
      const [digest, file] = [run('DEBUG DIGEST'), save(engine, new RdbFormat())];
      expect(run('ARCOUNT a')).toBe((run(`ARSCAN a 0 ${LAST}`) as unknown[]).length);
      run('FLUSHALL');
      load(engine, file);
      expect(run('DEBUG DIGEST')).toBe(digest);
    }
    expect(loaded).toBeGreaterThan(50);
  });
});
