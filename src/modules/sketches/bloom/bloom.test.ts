import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';
import { describeValueType } from '../../../../test/support/value-type-suite.ts';
import { BloomType } from './type.ts';

const items = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const sum = (replies) => replies.reduce((total, reply) => total + reply, 0);

test('BF.ADD creates a filter with the defaults, and propagates only new items', () => {
  const { run, effects } = testServer();
  expect([run('BF.ADD f a'), run('BF.ADD f a'), run('BF.MEXISTS f a b')]).toEqual([1, 0, [1, 0]]);
  expect([run('TYPE f'), run('BF.CARD f'), run('BF.INFO f CAPACITY')]).toEqual(['MBbloom--', 1, [100]]);
  expect(effects()).toEqual(['BF.ADD f a']);
});

test.each([
  ['0.01 10000 NONSCALING', 0.01],
  ['0.01 100', 0.01],
  ['0.001 2000 EXPANSION 1', 0.001],
  ['0.3 10 EXPANSION 4', 0.3],
])('a filter reserved with "%s" misses nothing and keeps its error rate', (options, rate) => {
  const { run } = testServer();
  const probes = 50_000;
  run(`BF.RESERVE f ${options}`);
  run('BF.MADD', 'f', ...items('in', 10_000));
  expect(sum(run('BF.MEXISTS', 'f', ...items('in', 10_000)))).toBe(10_000);
  const expected = probes * rate;
  expect(sum(run('BF.MEXISTS', 'f', ...items('out', probes)))).toBeLessThan(expected + 3 * Math.sqrt(expected));
});

test('a full filter grows by its expansion, and a copy has the same layers', () => {
  const { run } = testServer();
  run('BF.INSERT f CAPACITY 2 ERROR 0.0001 EXPANSION 3 ITEMS a b c');
  run('COPY f g');
  expect(run('BF.INFO g')).toEqual([
    ...['Capacity', 8, 'Size', expect.any(Number), 'Number of filters', 2],
    ...['Number of items inserted', 3, 'Expansion rate', 3],
  ]);
  expect(run('BF.MEXISTS g a b c d')).toEqual([1, 1, 1, 0]);
});

test('a full non-scaling filter keeps the items that fitted, and ends the reply with an error', () => {
  const { run, raw, effects } = testServer();
  expect(raw('BF.INSERT f CAPACITY 2 NONSCALING ITEMS a b c d')).toBe(
    '*3\r\n:1\r\n:1\r\n-ERR non scaling filter is full\r\n',
  );
  expect(effects()).toEqual(['BF.INSERT f CAPACITY 2 NONSCALING ITEMS a b']);
  expect([run('BF.ADD f a'), run('BF.INFO f EXPANSION')]).toEqual([0, [null]]);
});

test('a huge filter or expansion is refused', () => {
  const { run, raw } = testServer();
  const tooBig = '-ERR operation exceeds bloom object memory limit\r\n';
  expect(raw('BF.RESERVE f 0.000001 1073741824')).toBe(tooBig);
  expect(run('EXISTS f')).toBe(0);
  run('BF.RESERVE f 0.000001 10000 EXPANSION 32768');
  run('BF.MADD', 'f', ...items('in', 10_000));
  expect(raw('BF.ADD f more')).toBe(tooBig);
  expect(run('BF.CARD f')).toBe(10_000);
});

test.each([
  ['BF.RESERVE f 0.01 10', 'ERR item exists'],
  ['BF.RESERVE g 1 10', 'ERR error rate must be in the range (0.000000, 1.000000)'],
  ['BF.RESERVE g 0.1 0', 'ERR capacity must be in the range [1, 1073741824]'],
  ['BF.RESERVE g 0.1 5 NONSCALING EXPANSION 2', 'ERR nonscaling filters cannot expand'],
  ['BF.INSERT g NOCREATE ITEMS a', 'ERR not found'],
  ['BF.INSERT g CAPACITY 5 ITEMS', "ERR wrong number of arguments for 'bf.insert' command"],
  ['BF.INFO g', 'ERR not found'],
])('%s is refused', (line, error) => {
  const { run, raw } = testServer();
  run('BF.ADD f a');
  expect(raw(line)).toBe(`-${error}\r\n`);
  expect(run('EXISTS g')).toBe(0);
});

test('a key of another type has no items, and takes none', () => {
  const { run, raw } = testServer();
  run('SET s x');
  expect(run('BF.EXISTS s x')).toBe(0);
  expect(raw('BF.ADD s x')).toMatch(/^-WRONGTYPE/);
});

test('RESP3 gets booleans and maps', () => {
  const { client, raw } = testServer();
  client.connection.client.reply.protocol = 3;
  expect(raw('BF.MADD f a a')).toBe('*2\r\n#t\r\n#f\r\n');
  expect(raw('BF.INFO f FILTERS')).toBe('%1\r\n+Number of filters\r\n:1\r\n');
});

describeValueType({
  type: BloomType,
  write: (key, random) => ['BF.INSERT', key, 'CAPACITY', 4, 'ITEMS', random.below(1000)],
});
