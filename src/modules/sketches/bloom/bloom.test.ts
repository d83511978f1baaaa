import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';

const items = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const sum = (replies) => replies.reduce((total, reply) => total + reply, 0);

test('BF.ADD creates a filter with the defaults, and propagates only new items', () => {
  const { run, effects } = testServer();
  expect([run('BF.ADD f a'), run('BF.ADD f a'), run('BF.MEXISTS f a b')]).toEqual([1, 0, [1, 0]]);
  expect([run('TYPE f'), run('BF.CARD f'), run('BF.INFO f CAPACITY')]).toEqual(['MBbloom--', 1, [100]]);
  expect(effects().filter((effect) => effect.startsWith('BF.ADD'))).toEqual(['BF.ADD f a']);
});

test.each([
  ['0.01 10000 NONSCALING', 0.01],
  ['0.01 100', 0.01],
  ['0.001 2000 EXPANSION 1', 0.001],
  ['0.3 10 EXPANSION 4', 0.25],
])('a filter reserved with "%s" misses nothing and keeps its error rate', (options, rate) => {
  const { run } = testServer();
  const probes = 50_000;
  run(`BF.RESERVE f ${options}`);
  run('BF.MADD', 'f', ...items('in', 10_000));
  expect(sum(run('BF.MEXISTS', 'f', ...items('in', 10_000)))).toBe(10_000);
  const expected = probes * rate;
  expect(sum(run('BF.MEXISTS', 'f', ...items('out', probes)))).toBeLessThan(1.1 * expected + 3 * Math.sqrt(expected));
});

test('a full filter grows by its expansion', () => {
  const { run } = testServer();
  run('BF.INSERT f CAPACITY 2 ERROR 0.0001 EXPANSION 3 ITEMS a b c');
  expect(run('BF.INFO f')).toEqual([
    ...['Capacity', 8, 'Size', expect.any(Number), 'Number of filters', 2],
    ...['Number of items inserted', 3, 'Expansion rate', 3],
  ]);
  expect(run('BF.MEXISTS f a b c d')).toEqual([1, 1, 1, 0]);
});

test('a full non-scaling filter keeps the items that fitted, and ends the reply with an error', () => {
  const { run, raw, effects } = testServer();
  expect(raw('BF.INSERT f CAPACITY 2 NONSCALING ITEMS a b c d')).toBe(
    '*3\r\n:1\r\n:1\r\n-ERR non scaling filter is full\r\n',
  );
  expect(effects()).toContain('BF.INSERT f CAPACITY 2 NONSCALING ITEMS a b');
  expect([run('BF.ADD f a'), run('BF.INFO f EXPANSION')]).toEqual([0, [null]]);
});

test('a huge filter or expansion is refused', () => {
  const { run, raw } = testServer();
  const tooBig = /^-ERR Insufficient memory/;
  expect(raw('BF.RESERVE f 0.000001 1073741824')).toMatch(tooBig);
  expect(run('EXISTS f')).toBe(0);
  run('BF.RESERVE f 0.000001 10000 EXPANSION 32768');
  run('BF.MADD', 'f', ...items('in', 10_000));
  expect(raw('BF.ADD f more')).toMatch(tooBig);
  expect(run('BF.CARD f')).toBe(10_000);
});

test.each([
  ['BF.RESERVE f 0.01 10', 'ERR item exists'],
  ['BF.RESERVE g 1 10', 'ERR error rate must be in the range (0.000000, 1.000000)'],
  ['BF.RESERVE g 0.1 0', 'ERR capacity must be in the range [1, 1073741824]'],
  ['BF.RESERVE g 0.1 5 NONSCALING EXPANSION 2', 'Nonscaling filters cannot expand'],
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

test('the settings shape a new filter', () => {
  const { run } = testServer();
  run('CONFIG SET bf-error-rate 0.002 bf-initial-size 7 bf-expansion-factor 5');
  run('BF.MADD', 'f', ...items('in', 8));
  expect(run('BF.DEBUG f')).toEqual([
    'size:8',
    'bytes:16 bits:128 hashes:10 hashwidth:64 capacity:7 size:7 ratio:0.001',
    'bytes:72 bits:576 hashes:11 hashwidth:64 capacity:35 size:1 ratio:0.0005',
  ]);
});

test.each([
  ['0.0009765625', '0.000976562'],
  ['0.123456789', '0.123457'],
  ['0.0001', '0.0001'],
  ['0.0000125', '1.25e-05'],
  ['1e-100', '1e-100'],
])('BF.DEBUG prints the error rate %s as C does', (rate, printed) => {
  const { run } = testServer();
  run('BF.RESERVE', 'f', rate, '10', 'NONSCALING');
  expect(run('BF.DEBUG f')).toEqual(['size:0', expect.stringMatching(` ratio:${printed}$`)]);
});

test("an item sets the bits that it sets in Redis's filter", () => {
  const { run } = testServer();
  run('BF.RESERVE f 0.01 2');
  run('BF.MADD f a b c d e');
  expect([run('BF.SCANDUMP f 1'), run('BF.SCANDUMP f 9'), run('BF.SCANDUMP f 17')]).toEqual([
    [9, '\x02D \x8c\x10R\t!'],
    [17, '8\x99\x80\x8f\xc0\xcc)\n'],
    [0, ''],
  ]);
});
