import { expect, test } from 'vitest';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { RdbError } from '../../codec/rdb-error.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import { Random } from '../../structures/random.ts';

const failure = (text) => expect.objectContaining({ message: expect.stringContaining(text) });

/** Writes to the set `k`, in which half of the vectors are one of ten. */
function randomWrite(random, nameCount, removalShare = 0.25) {
  const name = `e${random.below(nameCount)}`;
  if (random.fraction() < removalShare) return ['VREM', 'k', name];
  const source = random.below(2) ? random : new Random(random.below(10));
  const values = Array.from({ length: 8 }, () => source.below(21) - 10);
  return ['VADD', 'k', 'VALUES', 8, ...values, name, 'M', 4, 'EF', 30, 'SETATTR', `{"n":${name.slice(1)}}`];
}

/** Every link goes both ways, and the lowest layer is in one piece. */
function expectSoundGraph(run) {
  const layers = new Map(run('VRANGE k - +').map((name) => [name, run('VLINKS', 'k', name).reverse()]));
  const oneWay = [...layers].filter(([name, own]) =>
    own.some((links, layer) => links.some((other) => !layers.get(other)[layer].includes(name))),
  );
  expect(oneWay).toEqual([]);
  const reached = new Set([...layers.keys()].slice(0, 1));
  for (const name of reached) for (const other of layers.get(name)[0]) reached.add(other);
  expect(reached.size).toBe(layers.size);
}

test('a graph stays sound while it grows and then loses every element', () => {
  const { run } = testServer();
  const random = new Random(1);
  for (let i = 0; i < 2000; i++) run(...randomWrite(random, 900));
  for (const [index, name] of run('VRANDMEMBER k 900').entries()) {
    if (index % 100 === 0) expectSoundGraph(run);
    expect(run('VREM', 'k', name)).toBe(1);
  }
  expect(run('EXISTS k')).toBe(0);
});

test('a server that has loaded a set goes on to build the same graph as the one that saved it', () => {
  const [master, replica] = [testServer(), testServer({ replays: false })];
  const random = new Random(2);
  for (let i = 0; i < 700; i++) master.run(...randomWrite(random, 400));
  load(replica.engine, save(master.engine));
  for (let i = 0; i < 700; i++) {
    const command = randomWrite(random, 400);
    for (const { run } of [master, replica]) run(...command);
  }
  expect(replica.run('DUMP k')).toBe(master.run('DUMP k'));
});

test.each(['NOQUANT', 'Q8', 'BIN'])(
  'with %s, VSIM finds what TRUTH does, with and without a filter',
  (quantization) => {
    const { run } = testServer({ replays: false });
    const random = new Random(3);
    const vector = () => ['VALUES', 24, ...Array.from({ length: 24 }, () => random.below(200) - 100)];
    for (let i = 0; i < 1000; i++) run('VADD', 'k', ...vector(), i, quantization, 'EF', 50, 'SETATTR', `{"n":${i}}`);
    for (let i = 0; i < 1000; i += 3) run('VREM', 'k', i);
    for (const filter of [[], ['FILTER', '.n % 2'], ['FILTER', '.n < 8']]) {
      let exact = 0;
      for (let i = 0; i < 20; i++) {
        const query = ['VSIM', 'k', ...vector(), 'WITHSCORES', ...filter];
        const scores = (...more) => String(run(...query, ...more).filter((_, at) => at % 2 === 1));
        if (scores() === scores('TRUTH')) exact++;
      }
      expect(exact).toBeGreaterThanOrEqual(19);
    }
    expect(run('VSIM k ELE 1 FILTER .n>997 FILTER-EF 1')).toEqual([]);
    expect(run('VSIM k ELE 1 FILTER .n>997 FILTER-EF 0')).toEqual(['998']);
    expect(run('VSIM k ELE 1 COUNT 9999')).toHaveLength(run('VCARD k'));
  },
);

test('each quantization gives back what Redis does', () => {
  const { run } = testServer();
  const stored = (option) => {
    run('VADD', option, 'VALUES', 3, 2, -4, 0.5, 'a', option);
    return run('VEMB', option, 'a').map(Number);
  };
  expect(stored('NOQUANT')).toEqual([2, -4, 0.5]);
  expect(stored('Q8')).toEqual([2.0157480239868164, -4, 0.5039370059967041]);
  expect(stored('BIN')).toEqual([1, -1, 1]);
  run('VADD zero VALUES 2 0 0 a');
  expect([run('VEMB zero a RAW'), run('VSIM zero ELE a WITHSCORES')]).toEqual([
    ['int8', '\0\0', '1', '0'],
    ['a', '0.5'],
  ]);
  run('VADD reduced REDUCE 4 VALUES 6 1 2 3 4 5 6 a NOQUANT');
  expect(run('VEMB reduced a').map(Number)).toEqual(
    [8.573215, -1.224745, 2.857738, -0.408248].map((x) => expect.closeTo(x, 5)),
  );
});

test('the longest vectors, and the highest M, work like any other', () => {
  const { run } = testServer({ replays: false });
  const blob = (seed) => new Uint8Array(new Float32Array(65_536).fill(1, seed * 100).buffer);
  for (let i = 0; i < 24; i++) run('VADD', 'k', 'FP32', blob(i), i, 'NOQUANT', 'M', 4096);
  expect([run('VREM k 1'), run('VSIM k ELE 0 COUNT 3')]).toEqual([1, ['0', '2', '3']]);
  expectSoundGraph(run);
  expect(run('VADD', 'long', 'FP32', new Uint8Array(4 * 65_537), 'a')).toEqual(failure('invalid vector'));
  expect(run('VADD', 'wide', 'REDUCE', 257, 'FP32', blob(0), 'a')).toEqual(failure('more than 16777216 entries'));
});

test('a vector that is not finite is refused, but a huge one is not', () => {
  const { run } = testServer();
  for (const value of ['inf', '1e39']) expect(run(`VADD k VALUES 2 ${value} 1 a`)).toEqual(failure('not a finite'));
  expect(run('EXISTS k')).toBe(0);
  run('VADD k VALUES 2 3e38 3e38 a NOQUANT');
  expect(Number(run('VSIM k VALUES 2 1e-30 1e-30 WITHSCORES')[1])).toBeCloseTo(1);
  expect(run('VSIM', 'k', 'FP32', '\xff\xff\xff\x7f\0\0\0\0')).toEqual(failure('not a finite'));
});

test('writes break a WATCH and raise no keyspace event', () => {
  const { run, connect } = testServer({ config: ['notify-keyspace-events KA'] });
  const [watcher, subscriber] = [connect(), connect()];
  subscriber.run('PSUBSCRIBE *');
  for (const write of ['VADD k VALUES 1 1 a', 'VSETATTR k a {}', 'VREM k a']) {
    watcher.run('WATCH k');
    run(write);
    watcher.run('MULTI');
    expect(watcher.run('EXEC')).toBeNull();
  }
  expect(subscriber.read()).toEqual([]);
});

test('a user who may only read a key can search it', () => {
  const { run, connect } = testServer();
  run('VADD k VALUES 1 1 a');
  run('ACL SETUSER reader on nopass %R~k +@read');
  const reader = connect();
  reader.run('AUTH reader any');
  expect(reader.run('VSIM k ELE a')).toEqual(['a']);
  for (const command of ['VSIM other ELE a', 'VREM k a']) expect(reader.run(command)).toEqual(failure('NOPERM'));
  expect(run('MODULE LIST')).toContainEqual(expect.arrayContaining(['vectorset']));
});

test('a damaged dump is refused, or gives a set that every command can use', () => {
  const [source, target] = [testServer(), testServer({ replays: false })];
  const random = new Random(4);
  for (let i = 0; i < 14; i++) source.run(...randomWrite(random, 1000, 0));
  const file = save(source.engine, new RdbFormat({ compresses: false }));
  const outcomes = { refused: 0, loaded: 0 };
  for (let at = file.indexOf('\x01k') + 2; at < file.length - 9; at++) {
    const damaged = Buffer.from(file);
    damaged[at] += [1, -1, random.below(256)][random.below(3)];
    target.run('FLUSHALL');
    try {
      load(target.engine, damaged, { verifiesChecksum: false });
    } catch (error) {
      if (!(error instanceof RdbError)) throw error;
      outcomes.refused++;
      continue;
    }
    outcomes.loaded++;
    target.run(...randomWrite(random, 1000, 0));
    for (const name of target.run('VRANGE k - +')) {
      expect(target.run('VSIM', 'k', 'ELE', name, 'FILTER', '.n')).toBeInstanceOf(Array);
      expect(target.run('VREM', 'k', name)).toBe(1);
    }
  }
  expect(Math.min(outcomes.refused, outcomes.loaded)).toBeGreaterThan(100);
});
