import { expect, test } from 'vitest';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { RdbError } from '../../codec/rdb-error.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import { Random } from '../../structures/random.ts';
import { AGGREGATORS } from './aggregators.ts';

const error = (text: string) => expect.objectContaining({ message: expect.stringContaining(text) });

test.each([
  ['COMPRESSED', 1],
  ['COMPRESSED', 2],
  ['UNCOMPRESSED', 3],
])('%s samples of any size and order match a model, with seed %i', (encoding, seed) => {
  const { run, raw } = testServer();
  const random = new Random(seed, 2, 3);
  const model = new Map<bigint, number>();
  const anyTime = () => BigInt(Math.floor(random.fraction() * 2 ** random.below(64))) + BigInt(random.below(40));
  const anyValue = () => [7, random.below(99), random.fraction(), -(2 ** (random.below(2000) - 1000))][random.below(4)];
  run(`TS.CREATE k ENCODING ${encoding} CHUNK_SIZE ${48 * seed ** 2} DUPLICATE_POLICY LAST`);
  for (let i = 0; i < 600; i++) {
    const [time, value] = [anyTime(), anyValue()];
    if (random.below(20) > 0) {
      expect(raw(`TS.ADD k ${time} ${value}`)).toBe(`:${time}\r\n`);
      model.set(time, value);
    } else {
      const gone = [...model.keys()].filter((each) => each >= time / 3n && each <= time && model.delete(each));
      expect(run(`TS.DEL k ${time / 3n} ${time}`)).toBe(gone.length);
    }
  }
  run('RESTORE', 'twin', 0, run('DUMP k') as string);
  const expected = [...model].sort(([a], [b]) => (a < b ? -1 : 1));
  const rows = (line: string) =>
    Array.from(raw(line).matchAll(/:(\d+)\r\n\+(\S+)/g), ([, time, value]) => [BigInt(time), Number(value)]);
  expect(rows('TS.RANGE k - +')).toEqual(expected);
  expect(rows('TS.RANGE twin - + AGGREGATION max 1')).toEqual(expected);
  expect(rows('TS.REVRANGE twin - +')).toEqual(expected.reverse());
});

test("a timestamp of * is the server's time, and is propagated as a number with the master's defaults", () => {
  const { run, time, effects } = testServer({ config: ['ts-duplicate-policy sum', 'ts-retention-policy 9000'] });
  const now = time.clock.nowMs();
  expect(run('TS.ADD k * 1')).toBe(now);
  time.advance(5);
  expect(run('TS.MADD k * 2 k x 1 k * 3')).toEqual([now + 5, error('invalid timestamp'), now + 5]);
  expect(run('TS.INCRBY k 1')).toBe(now + 5);
  expect(run('TS.GET k')).toEqual([now + 5, '6']);
  expect(effects()).toEqual([
    'MULTI',
    'TS.CREATE k RETENTION 9000 CHUNK_SIZE 4096 ENCODING COMPRESSED DUPLICATE_POLICY sum IGNORE 0 0',
    `TS.ADD k ${now} 1`,
    'EXEC',
    `TS.MADD k ${now + 5} 2 k ${now + 5} 3`,
    `TS.INCRBY k 1 TIMESTAMP ${now + 5}`,
  ]);
});

test('retention frees the chunks that it has passed', () => {
  const { run } = testServer();
  run('TS.CREATE k RETENTION 50 CHUNK_SIZE 48');
  for (let i = 0; i < 1000; i++) run('TS.ADD', 'k', i, Math.sin(i));
  expect(run('TS.RANGE k - +')).toHaveLength(51);
  expect(run('MEMORY USAGE k')).toBeLessThan(3000);
});

test('EMPTY over a huge gap is refused, unless COUNT bounds it', () => {
  const { run } = testServer();
  run('TS.ADD k 0 1');
  run('TS.ADD k 1000000000000 2');
  expect(run('TS.RANGE k - + AGGREGATION sum 1 EMPTY')).toEqual(error('EMPTY would report more than'));
  expect(run('TS.REVRANGE k - + COUNT 2 AGGREGATION last 1 EMPTY')).toEqual([
    [1e12, '2'],
    [1e12 - 1, '1'],
  ]);
});

test('aggregators keep their digits with large values', () => {
  const { run } = testServer();
  run('TS.CREATE k');
  run('TS.MADD k 1 1000000000001 k 2 1000000000003 k 11 1.5e308 k 12 1.5e308');
  expect(run('TS.RANGE k 0 9 AGGREGATION var.p 10')).toEqual([[0, '1']]);
  expect(run('TS.RANGE k 10 + AGGREGATION avg 10')).toEqual([[10, '1.5E308']]);
});

test('TS.READ waits for enough samples, for its timeout, or until the key goes', () => {
  const { run, connect, time } = testServer();
  const [enough, timed, patient] = [connect(), connect(), connect()];
  run('TS.ADD k 1 1');
  enough.send('TS.READ k $ BLOCK 0 2');
  timed.send('TS.READ k $ BLOCK 100 9');
  patient.send('TS.READ k $ BLOCK 0 9');
  run('TS.ADD k 2 2');
  expect(enough.read()).toEqual([]);
  run('TS.ADD k 3 3');
  time.advance(200);
  for (const client of [enough, timed]) expect(client.read().flat(2)).toEqual([2, '2', 3, '3']);
  expect(patient.read()).toEqual([]);
  run('DEL k');
  expect(patient.read()).toEqual([[]]);
});

test('a damaged dump with every kind of rule is refused, or can be written to and saved', () => {
  const random = new Random(4, 5, 6);
  const [source, target] = [testServer(), testServer({ replays: false })];
  source.run('CONFIG', 'SET', 'ts-compaction-policy', AGGREGATORS.map((name) => `${name}:50m:0m`).join(';'));
  for (let i = 0; i < 60; i++) source.run('TS.ADD', 'k', i * 3 + random.below(3), i % 9 ? random.below(50) : 'nan');
  const file = save(source.engine, new RdbFormat({ compresses: false }));
  const start = file.indexOf('\x05\x01k\x02', 0, 'latin1');
  let refused = 0;
  for (let round = 0; round < 150; round++) {
    const damaged = Buffer.from(file);
    damaged[(start + random.below(round % 2 ? 1000 : file.length)) % file.length] ^= 1 << random.below(8);
    target.run('FLUSHALL');
    try {
      load(target.engine, damaged, { verifiesChecksum: false });
    } catch (fault) {
      expect(fault).toBeInstanceOf(RdbError);
      refused++;
      continue;
    }
    for (const line of ['TS.ADD k 999 1', 'TS.ADD k 70 1', 'TS.RANGE k - + AGGREGATION twa 9']) target.run(line);
    save(target.engine);
  }
  expect(refused).toBeGreaterThan(20);
});
