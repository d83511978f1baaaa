import { expect, test } from 'vitest';
import { tightServer } from '../../../test/support/refused-memory.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { compactKeyspace } from '../../keyspace/compaction.ts';
import { byteOffset } from '../../structures/arena/pointer.ts';
import { Random } from '../../structures/random.ts';

const WORDS = ['red', 'reed', 'read', 'green', 'grey', 'blue', 'glue', 'teal'];
const CREATE = `FT.CREATE i PREFIX 1 d: SCHEMA t TEXT NOSTEM WITHSUFFIXTRIE u TEXT NOSTEM g TAG INDEXMISSING n NUMERIC
  v VECTOR HNSW 6 TYPE INT8 DIM 2 DISTANCE_METRIC L2`.replace('\n', '');

const wordsOf = (text = '') => text.split(' ');
const bothTexts = ({ t, u }) => [...wordsOf(t), ...wordsOf(u)];

function randomFields(random) {
  const pick = (list) => list[random.below(list.length)];
  const text = () =>
    Array.from({ length: 1 + random.below(4) }, () => pick([...WORDS, `rare${random.below(300)}`])).join(' ');
  const all = {
    t: text(),
    u: text(),
    g: `${pick(WORDS)},${pick(WORDS)}`,
    // One value is common enough for a bucket of its own, and a few are no numbers.
    n: pick([7, 7, random.below(100), -random.below(1000) / 8, random.below(30) ? 1 : 'nine']),
    v: String.fromCharCode(random.below(100), random.below(100)),
  };
  return Object.entries(all)
    .filter(([name]) => name === 't' || random.below(6) > 0)
    .flat();
}

/** A query, and the same as a function of a hash. */
function randomQuery(random, depth = 2) {
  const pick = (list) => list[random.below(list.length)];
  const [a, b] = [pick(WORDS), pick(WORDS)];
  if (depth > 0 && random.below(4) > 0) {
    const [[left, isLeft], [right, isRight]] = [0, 1].map(() => randomQuery(random, depth - 1));
    return pick([
      [`(${left} ${right})`, (hash) => isLeft(hash) && isRight(hash)],
      [`(${left} | ${right})`, (hash) => isLeft(hash) || isRight(hash)],
      [`(${left} -${right})`, (hash) => isLeft(hash) && !isRight(hash)],
      [`(-${left} ~${right})`, (hash) => !isLeft(hash)],
    ]);
  }
  const [min, max] = [random.below(150) - 130, random.below(110) - 10];
  return pick([
    [a, (hash) => bothTexts(hash).includes(a)],
    [`@u:${a}`, ({ u }) => wordsOf(u).includes(a)],
    [`"${a} ${b}"`, ({ t, u }) => ` ${t} | ${u} `.includes(` ${a} ${b} `)],
    ['rare1*', (hash) => bothTexts(hash).some((word) => word.startsWith('rare1'))],
    ['@t:*ee*', ({ t = '' }) => t.includes('ee')],
    ['%rend%', (hash) => bothTexts(hash).some((word) => /^re[ae]?d$/.test(word))],
    [`@g:{${a} | ${b}}`, ({ g = '' }) => g.split(',').some((tag) => tag === a || tag === b)],
    ['ismissing(@g)', ({ g }) => g === undefined],
    [`@n:[(${min} ${max}]`, ({ n }) => n > min && n <= max],
    ['@n:[7]', ({ n }) => n === '7'],
  ]);
}

/** The documents as ordinary commands show them. */
function truthOf(run) {
  const hashes = (run('KEYS d:*') as string[]).flatMap((key) => {
    const flat = run('HGETALL', key);
    if (flat instanceof Error || flat.length === 0) return [];
    return { key, ...Object.fromEntries(flat.flatMap((name, i) => (i % 2 ? [] : [[name, flat[i + 1]]]))) };
  });
  return hashes.filter(({ n }) => n !== 'nine');
}

function expectRightAnswers(run, random) {
  const queries = Array.from({ length: 12 }, () => randomQuery(random));
  // They are asked first, since reading the truth deletes what has expired.
  const answers = queries.map(([query]) => run('FT.SEARCH', 'i', query, 'NOCONTENT', 'LIMIT', 0, 9999, 'DIALECT', 2));
  const nearest = run('FT.AGGREGATE', 'i', '@g:{red}=>[KNN 5 @v $q AS far]', 'PARAMS', 2, 'q', '\0\0', 'DIALECT', 2);
  const hashes = truthOf(run);
  queries.forEach(([query, matches], i) => {
    const keys = hashes.filter(matches).map(({ key }) => key);
    expect([answers[i][0], ...answers[i].slice(1).sort()], query).toEqual([keys.length, ...keys.sort()]);
  });
  const distances = hashes.flatMap(({ g = '', v }) =>
    v && g.split(',').includes('red') ? v.charCodeAt(0) ** 2 + v.charCodeAt(1) ** 2 : [],
  );
  expect(nearest.slice(1).map(([, far]) => Number(far))).toEqual(distances.sort((a, b) => a - b).slice(0, 5));
}

/** Has every allocation move whenever it is visited, and ruins the old copy. */
function moveEverything(arena) {
  arena.relocate = (pointer) => {
    const bytes = arena.sizeOf(pointer);
    const moved = arena.duplicate(pointer, bytes);
    arena.block(pointer).bytes.fill(0xa5, byteOffset(pointer), byteOffset(pointer) + bytes);
    arena.free(pointer);
    return moved;
  };
}

test.each([
  { seed: 1, keyCount: 40, rounds: 40, writes: 40 },
  { seed: 2, keyCount: 4500, rounds: 8, writes: 900 },
])(
  'queries agree with a model under random writes to $keyCount keys',
  { timeout: 300_000 },
  ({ seed, keyCount, rounds, writes }) => {
    const { engine, run, time } = testServer({ config: ['search-timeout 0'], replays: keyCount < 100 });
    const random = new Random(seed);
    // With a timer that runs fast, the background does a step or two at a time, and queries meet its work half done.
    let timerMs = 0;
    time.timer.nowMs = () => (timerMs += 0.6);
    moveEverything(engine.keyspace.gate.store.arena);
    let compaction = compactKeyspace(engine.keyspace);
    const key = () => `${random.below(20) ? 'd' : 'x'}:${random.below(keyCount)}`;
    const hset = () => ['HSET', key(), ...randomFields(random)];
    const kinds = [
      ...[hset, hset, hset, hset, hset, hset],
      () => ['DEL', key()],
      () => ['HDEL', key(), 'g', 'u'],
      () => ['RENAME', key(), key()],
      () => ['COPY', key(), key(), 'REPLACE'],
      () => ['PEXPIRE', key(), 1 + random.below(40)],
      () => ['HPEXPIRE', key(), 1 + random.below(40), 'FIELDS', 3, 't', 'n', 'v'],
      () => (random.below(4) ? ['PERSIST', key()] : ['SET', key(), 'text']),
      () => ['RESTORE', key(), 0, run('DUMP', key()) ?? '', 'REPLACE'],
    ];
    run(CREATE);
    for (let i = 0; i < keyCount; i++) run('HSET', `d:${i}`, ...randomFields(random), 'u', 'red green');
    for (let round = 0; round < rounds; round++) {
      const isTransaction = round % 4 === 3;
      const commands = Array.from({ length: writes }, () => kinds[random.below(kinds.length)]());
      for (const command of isTransaction ? [['MULTI'], ...commands, ['EXEC']] : commands) {
        run(...command);
        if (compaction.next().done) compaction = compactKeyspace(engine.keyspace);
        if (random.below(50) === 0) time.advance(1);
      }
      if (round % 13 === 9) {
        for (const line of ['SWAPDB 0 1', 'HSET d:1 t blue', 'SWAPDB 0 1']) run(line);
        // Or the queries would wait for the scan.
        time.advance(5);
      }
      time.jump(random.below(20));
      expectRightAnswers(run, random);
    }
    const info = run('FT.INFO i');
    expect(Number(info[info.indexOf('gc_stats') + 1][1]), 'sweeps').toBeGreaterThan(0);
  },
);

test('while memory is refused a query fails, and afterwards its answer is whole', () => {
  const { engine, run, runShortOfMemory } = tightServer({ replays: false });
  const random = new Random(3);
  for (let i = 0; i < 400; i++) run('HSET', `d:${i}`, ...randomFields(random));
  run(CREATE);
  engine.keyspace.announceLoad();
  expect(runShortOfMemory('FT.SEARCH i * LIMIT 0 0')).toBe(`*1\r\n:${truthOf(run).length}\r\n`);
  expectRightAnswers(run, random);
});

test('an index whose keys come and go keeps its size, and gives all back with the last', () => {
  const { engine, run } = testServer({ replays: false });
  const { arena } = engine.keyspace.gate.store;
  run('FT.CREATE i SCHEMA t TEXT g TAG n NUMERIC');
  const peaks = [0, 0, 0, 0];
  for (let i = 0; i < 2000; i++) {
    run('HSET', i === 0 ? 'lasting' : `d:${i % 50}`, 't', `word${i}ings common`, 'g', `tag${i}`, 'n', i);
    peaks[Math.floor(i / 500)] = Math.max(peaks[Math.floor(i / 500)], arena.usedBytes);
  }
  expect(peaks[3]).toBeLessThan(peaks[1] * 1.1);
  run('DEL', ...run('KEYS *'));
  expect(arena.usedBytes).toBeLessThan(1024);
});
