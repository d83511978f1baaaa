import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { Random } from '../../structures/random.ts';

const CORRUPT = '-INVALIDOBJ Corrupted HLL object detected\r\n';
const SPARSE_HEADER = 'HYLL\x01\0\0\0\0\0\0\0\0\0\0\x80';

function visitors(from, to) {
  return Array.from({ length: to - from }, (_, offset) => `visitor:${from + offset}`);
}

function storedBytes({ raw }, key) {
  return raw('GET', key)
    .replace(/^.*\r\n/, '')
    .slice(0, -2);
}

test.each([
  [1, 1, 'sparse', '85866c00a9fab255e0d02349768f821c2ec6c2aa'],
  [100, 100, 'sparse', 'd11814acf152a0eb410be4324262b59d88612d74'],
  [1500, 1496, 'sparse', '36644ebf8830f795fb1481da6fc058c177149a8c'],
  [20000, 19946, 'dense', '8787383b9375880e0ed55c1f489d991a58d125dd'],
])("%i elements give Redis's count and bytes", (elements, count, encoding, sha1) => {
  const server = testServer();
  server.run('PFADD', 'h', ...visitors(0, elements));
  expect(server.run('PFCOUNT h')).toBe(count);
  expect(server.run('PFDEBUG ENCODING h')).toBe(encoding);
  expect(createHash('sha1').update(storedBytes(server, 'h'), 'latin1').digest('hex')).toBe(sha1);
});

test.each([30, 3000])('a merge of two logs of %i holds what one log of both does', (size) => {
  const { run } = testServer();
  run('PFADD', 'a', ...visitors(0, size));
  run('PFADD', 'b', ...visitors(size, 2 * size));
  run('PFADD', 'both', ...visitors(0, 2 * size));
  expect(run('PFCOUNT a b missing')).toBe(run('PFCOUNT both'));
  run('PFMERGE a b');
  expect(run('PFDEBUG GETREG a')).toEqual(run('PFDEBUG GETREG both'));
});

test('PFCOUNT propagates only when it renews the cached count', () => {
  const { run, effects } = testServer();
  for (const command of ['PFADD h a', 'PFCOUNT h', 'PFADD h a', 'PFCOUNT h']) run(command);
  expect(effects()).toEqual(['PFADD h a', 'PFCOUNT h']);
});

test('a log turns dense at hll-sparse-max-bytes', () => {
  const { run } = testServer({ config: ['hll-sparse-max-bytes 30'], replays: false });
  run('PFADD h a b');
  expect(run('PFDEBUG ENCODING h')).toBe('sparse');
  run('PFADD h c d e f g');
  expect(run('PFDEBUG ENCODING h')).toBe('dense');
});

test.each([
  ['too few registers', '\x00'],
  ['too many', '\x7f\xff\x80'],
  ['half a run', '\x7f'],
  ['enough to wrap a 32-bit count', `${'\x7f\xff'.repeat(2 ** 18 + 1)}`],
])('runs with %s are refused and left alone', (_, runs) => {
  const server = testServer();
  server.run('SET', 'h', SPARSE_HEADER + runs);
  for (const command of ['PFCOUNT h', 'PFCOUNT h h', 'PFMERGE out h', 'PFADD h a b', 'PFDEBUG TODENSE h'])
    expect(server.raw(command)).toBe(CORRUPT);
  expect(storedBytes(server, 'h') === SPARSE_HEADER + runs).toBe(true);
});

test('another string is not taken for a log', () => {
  const { run, raw } = testServer();
  run('SET', 'h', '');
  expect(raw('PFADD h a')).toBe('-WRONGTYPE Key is not a valid HyperLogLog string value.\r\n');
});

test('damaged logs never change the keys that lie beside them', () => {
  const server = testServer();
  const { run, raw } = server;
  const random = new Random(5);
  let refusals = 0;
  for (let round = 0; round < 400; round++) {
    run('DEL h out');
    run('PFADD', 'whole', ...visitors(round * 5, round * 5 + 5));
    const bytes = Buffer.from(storedBytes(server, 'whole'), 'latin1');
    for (let left = random.below(4); left > 0; left--) bytes[5 + random.below(bytes.length - 5)] = random.below(256);
    const damaged = bytes.toString('latin1', 0, random.below(3) ? bytes.length : random.below(bytes.length));
    run('MSET', 'before', damaged, 'h', damaged, 'after', damaged);
    for (const command of [`PFADD h ${round}`, 'PFADD h a b', 'PFDEBUG DECODE h', 'PFCOUNT h', 'PFMERGE out h'])
      if (raw(command) === CORRUPT) refusals++;
    expect([storedBytes(server, 'before'), storedBytes(server, 'after')]).toEqual([damaged, damaged]);
    if (round % 200 === 199) run('PFDEBUG TODENSE whole');
  }
  expect(refusals).toBeGreaterThan(100);
});

test('the self-test passes', () => {
  expect(testServer().run('PFSELFTEST')).toBe('OK');
}, 30_000);
