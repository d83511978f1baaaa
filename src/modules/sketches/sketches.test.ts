import { describe, expect, test } from 'vitest';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { Random } from '../../structures/random.ts';

const items = (count, prefix = 'item') => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

function chunksOf(run, prefix, key) {
  const chunks = [];
  for (let chunk = run(`${prefix}.SCANDUMP`, key, 0); chunk[0] !== 0; chunk = run(`${prefix}.SCANDUMP`, key, chunk[0]))
    chunks.push(chunk);
  return chunks;
}

describe.each(['BF', 'CF'])('the chunks of %s.SCANDUMP', (prefix) => {
  function filled() {
    const server = testServer();
    server.run(`${prefix}.INSERT`, 'f', 'CAPACITY', 8, 'ITEMS', ...items(30));
    return { ...server, chunks: chunksOf(server.run, prefix, 'f') };
  }

  test('rebuild the filter', () => {
    const { run, chunks } = filled();
    expect(chunks.length).toBeGreaterThan(2);
    for (const chunk of chunks) expect(run(`${prefix}.LOADCHUNK`, 'twin', ...chunk)).toBe('OK');
    expect(run('DUMP twin')).toBe(run('DUMP f'));
  });

  test('change nothing if they are refused as damaged, and otherwise give a filter that works', () => {
    const { run, raw, chunks } = filled();
    const random = new Random(2, 7, 1);
    run('CONFIG SET proto-max-bulk-len 1mb');
    let refusals = 0;
    for (let round = 0; round < 400; round++) {
      run('DEL twin again');
      const target = random.below(2) * random.below(chunks.length);
      for (const [index, [iterator, data]] of chunks.entries()) {
        const bytes = Buffer.from(data, 'latin1');
        if (index === target) bytes[random.below(bytes.length)] ^= 1 << random.below(8);
        const shift = index === target && random.below(4) === 0 ? random.below(9) - 4 : 0;
        const before = run('DUMP twin');
        if (!raw(`${prefix}.LOADCHUNK`, 'twin', iterator + shift, bytes.toString('latin1')).startsWith('-')) continue;
        refusals++;
        expect(run('DUMP twin')).toBe(before);
      }
      run(`${prefix}.INSERT`, 'twin', 'ITEMS', ...items(10, 'more'));
      expect(run('RESTORE', 'again', 0, run('DUMP twin'))).toBe('OK');
    }
    expect(refusals).toBeGreaterThan(100);
  });
});

test.each([
  'BF.RESERVE k 0.01 10000000',
  'CF.RESERVE k 20000000',
  'CMS.INITBYDIM k 1000000 5',
  'CMS.INITBYDIM k 9223372036854775807 9223372036854775807',
  'CMS.INITBYPROB k 1e-300 0.1',
  'TOPK.RESERVE k 4000000000',
  'TOPK.RESERVE k 1 4000000000 4000000000 0.9',
  'TDIGEST.CREATE k COMPRESSION 1000000',
])('%s is refused under a smaller maxmemory, and evicts nothing', (line) => {
  const { run, raw } = testServer();
  run('SET other v');
  run('CONFIG SET maxmemory 10mb maxmemory-policy allkeys-lru');
  expect(raw(line)).toMatch(/^-ERR Insufficient memory/);
  expect(run('KEYS *')).toEqual(['other']);
});

test('a copy that is made in the middle stays equal, whatever its settings and whichever of the two is queried', () => {
  const [master, replica] = [testServer(), testServer({ replays: false })];
  const random = new Random(4, 2, 9);
  const write = (servers) => {
    const [item, amount] = [random.below(300), random.below(20)];
    const lines = [
      `CF.ADD c ${item}`,
      `CF.DEL c ${amount}`,
      `TOPK.INCRBY t ${item} ${amount}`,
      `TDIGEST.ADD d ${item}`,
    ];
    for (const { run } of servers) for (const line of lines) run(line);
    if (amount === 0) master.run('TDIGEST.QUANTILE d 0.5');
  };
  for (const line of ['CF.RESERVE c 256', 'TOPK.RESERVE t 5', 'TDIGEST.CREATE d COMPRESSION 10']) master.run(line);
  for (let i = 0; i < 200; i++) write([master]);
  load(replica.engine, save(master.engine));
  replica.run('CONFIG SET cf-max-iterations 1 cf-bucket-size 5');
  for (let i = 0; i < 400; i++) write([master, replica]);
  for (const key of ['c', 't', 'd']) expect(replica.run('DUMP', key)).toBe(master.run('DUMP', key));
});

test('a cuckoo filter finds all that was added and not deleted, while it grows and shrinks', () => {
  const { run } = testServer();
  const layerCount = () => run('CF.INFO f')[5];
  run('CF.RESERVE f 64 EXPANSION 2');
  run('CF.INSERT', 'f', 'ITEMS', ...items(2000));
  const mostLayers = layerCount();
  expect(run('CF.MEXISTS', 'f', ...items(2000))).not.toContain(0);
  for (const item of items(2000).slice(20)) run('CF.DEL', 'f', item);
  expect(layerCount()).toBeLessThan(mostLayers);
  expect(run('CF.MEXISTS', 'f', ...items(20))).not.toContain(0);
});

test('cf-max-expansions bounds a cuckoo filter, also within one command', () => {
  const { run, raw } = testServer();
  run('CF.RESERVE f 64');
  expect(raw('CF.INSERT', 'f', 'ITEMS', ...Array(5000).fill('same'))).toMatch(/-Maximum expansions reached\r\n$/);
  expect(raw('CF.ADD f other')).toBe('-Maximum expansions reached\r\n');
  run('CONFIG SET cf-max-expansions 1000');
  expect(run('CF.ADD f other')).toBe(1);
});

test('a count-min merge may subtract, and changes nothing if a counter would not fit', () => {
  const { run, raw } = testServer();
  for (const key of ['a', 'b']) run('CMS.INITBYDIM', key, 100, 3);
  run('CMS.INCRBY a x 5 y 4000000000');
  run('CMS.INCRBY b x 2');
  expect(raw('CMS.MERGE b 2 a a')).toBe('-CMS: MERGE overflow\r\n');
  expect(raw('CMS.MERGE b 2 b a WEIGHTS 1 -1')).toBe('-CMS: MERGE overflow\r\n');
  expect(run('CMS.QUERY b x y')).toEqual([2, 0]);
  run('CMS.MERGE b 2 a b WEIGHTS 1 -2');
  expect(run('CMS.QUERY b x y')).toEqual([1, 4_000_000_000]);
});

test('a top-k list finds the frequent items among many rare ones', () => {
  const { run } = testServer();
  const random = new Random(8, 1, 3);
  run('TOPK.RESERVE t 3 50 4 0.9');
  const draw = () => (random.below(4) ? `rare${random.below(1e6)}` : 'aaaabbc'[random.below(7)]);
  run('TOPK.ADD', 't', ...Array.from({ length: 20_000 }, draw));
  expect(run('TOPK.LIST t')).toEqual(['a', 'b', 'c']);
});

test('a top-k list keeps empty and binary names through a dump, and no room for a name that it did not take', () => {
  const { run } = testServer();
  run('TOPK.RESERVE t 2 100 3 0.9');
  run('TOPK.INCRBY', 't', '', 5, 'a\0b', 3, 'x'.repeat(500_000), 1);
  expect(run('MEMORY USAGE t')).toBeLessThan(5000);
  run('RESTORE', 'twin', 0, run('DUMP t'));
  expect(run('TOPK.LIST twin WITHCOUNT')).toEqual(['', 5, 'a\0b', 3]);
});

test('a t-digest is within 1% in the middle and 0.05% at the ends, also when merged', () => {
  const { run } = testServer();
  const count = 20_000;
  for (const [index, key] of ['even', 'odd'].entries()) {
    run('TDIGEST.CREATE', key);
    run('TDIGEST.ADD', key, ...Array.from({ length: count / 2 }, (_, i) => ((2 * i + index) * 7919) % count));
  }
  run('TDIGEST.MERGE all 2 even odd');
  for (const [quantile, tolerance] of [
    [0.001, 0.0005],
    [0.3, 0.01],
    [0.5, 0.01],
    [0.999, 0.0005],
  ]) {
    expect(Math.abs(run('TDIGEST.QUANTILE', 'all', quantile)[0] / count - quantile)).toBeLessThan(tolerance);
    expect(Math.abs(run('TDIGEST.CDF', 'all', quantile * count)[0] - quantile)).toBeLessThan(tolerance);
  }
});

test('a t-digest of the largest doubles answers with finite ones', () => {
  const { run } = testServer();
  run('TDIGEST.CREATE d COMPRESSION 1');
  run('TDIGEST.ADD', 'd', ...Array.from({ length: 200 }, (_, i) => (i % 2 ? '1.7e308' : '-1.7e308')));
  const answers = [...run('TDIGEST.QUANTILE d 0.3 0.5'), ...run('TDIGEST.CDF d 0'), run('TDIGEST.TRIMMED_MEAN d 0 1')];
  expect(answers.filter((answer) => !Number.isFinite(Number(answer)))).toEqual([]);
});

test('each write raises an event of the module class', () => {
  const { run, connect } = testServer({ config: ['notify-keyspace-events Kd'] });
  const listener = connect();
  listener.run('SUBSCRIBE __keyspace@0__:k');
  for (const lines of [
    ['BF.ADD k a'],
    ['CF.ADD k a', 'CF.DEL k a'],
    ['CMS.INITBYDIM k 2 2', 'CMS.INCRBY k a 1'],
    ['TOPK.RESERVE k 1', 'TOPK.ADD k a'],
    ['TDIGEST.CREATE k', 'TDIGEST.ADD k 1'],
  ])
    for (const line of [...lines, 'DEL k']) run(line);
  expect(listener.read().map((message) => message[2])).toEqual([
    ...['bloom.add', 'cuckoo.add', 'cuckoo.del', 'cms.init', 'cms.incrby'],
    ...['topk.reserve', 'topk.add', 'tdigest.create', 'tdigest.add'],
  ]);
});
