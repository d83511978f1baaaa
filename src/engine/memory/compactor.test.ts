import { expect, test } from 'vitest';
import { mixedWrite } from '../../../test/support/mixed-writes.ts';
import { infoField, testServer } from '../../../test/support/test-server.ts';
import { Random } from '../../structures/random.ts';

const MB = 2 ** 20;

function thinnedOut() {
  const server = testServer({ replays: false });
  server.run('DEBUG POPULATE 20000 k 4000');
  server.run('EVAL', "for i = 0, 19999 do if i % 50 > 0 then redis.call('del', 'k:' .. i) end end", 0);
  return { ...server, arena: server.engine.keyspace.gate.store.arena };
}

test('pages that a few survivors keep go back to the system, and then compaction rests', () => {
  const { arena, run, time } = thinnedOut();
  const digest = run('DEBUG DIGEST');
  expect(arena.mappedBytes).toBeGreaterThan(64 * MB);
  time.advance(3000);
  expect([arena.mappedBytes, run('DEBUG DIGEST')]).toEqual([5 * MB, digest]);
  const { visits } = arena.relocations;
  time.advance(3000);
  expect([arena.relocations.visits, infoField(run, 'active_defrag_running')]).toEqual([visits, '0']);
});

test('a page that is mostly idle is exchanged for an untouched one', () => {
  const { engine, run, time } = testServer({ replays: false });
  const { arena } = engine.keyspace.gate.store;
  run('DEBUG POPULATE 200 large 50000');
  run('SELECT 1');
  run('DEBUG POPULATE 5000 small 4000');
  run('FLUSHDB');
  const digest = run('DEBUG DIGEST');
  expect(arena.touchedBytes).toBeGreaterThan(28 * MB);
  time.advance(3000);
  expect([arena.touchedBytes < 12 * MB, run('DEBUG DIGEST')]).toEqual([true, digest]);
});

test('data that rises and falls by a little keeps its page, until it stays low', () => {
  let acquired = 0;
  const pages = { acquire: (bytes) => ++acquired && Buffer.alloc(bytes), release() {} };
  const { engine, run, time } = testServer({ pages, replays: false });
  const { arena } = engine.keyspace.gate.store;
  for (let cycle = 0; cycle < 10; cycle++) {
    run('DEBUG POPULATE 3000 job 4000');
    time.advance(200);
    run('EVAL', "for i = 0, 2999 do if i % 50 > 0 then redis.call('del', 'job:' .. i) end end", 0);
    time.advance(2000);
  }
  expect([acquired, arena.relocations.moves]).toEqual([3, 0]);
  time.advance(12_000);
  expect(arena.mappedBytes).toBe(5 * MB);
});

test('a page of which little is resident stays until MEMORY PURGE', () => {
  const { engine, run, time } = testServer({ replays: false });
  const { arena } = engine.keyspace.gate.store;
  for (let i = 0; i < 700; i++) run('SET', i, 'x'.repeat(4000));
  run('FLUSHALL');
  time.advance(12_000);
  expect(arena.mappedBytes).toBe(37 * MB);
  run('MEMORY PURGE');
  expect(arena.mappedBytes).toBe(5 * MB);
});

test('nothing moves under a veto', () => {
  const { arena, engine, time } = thinnedOut();
  let isSaving = true;
  engine.memory.compactionVetoes.add(() => isSaving);
  time.advance(3000);
  expect(arena.relocations.moves).toBe(0);
  isSaving = false;
  time.advance(3000);
  expect(arena.mappedBytes).toBe(5 * MB);
});

test('commands keep compaction up with shifting sizes when the background gets no turn', () => {
  const { engine, client } = testServer({
    config: ['maxmemory 48mb', 'maxmemory-policy allkeys-random'],
    replays: false,
  });
  engine.background.add = () => {};
  let next = 0;
  for (const size of [600, 5000, 50_000, 700_000, 2000]) {
    const value = Buffer.alloc(size);
    for (let bytes = 0; bytes < 48 * MB; bytes += size) client.send('SET', next++, value);
  }
  expect(engine.keyspace.gate.store.arena.touchedBytes).toBeLessThan(68 * MB);
}, 60_000);

test.each([1, 2, 3])(
  'a write that the system refuses memory for changes nothing, seed %i',
  (seed) => {
    let isGenerous = true;
    const pages = { acquire: (bytes) => (isGenerous ? Buffer.alloc(bytes) : undefined), release() {} };
    const [tight, roomy] = [testServer({ pages }), testServer()];
    const { arena } = tight.engine.keyspace.gate.store;
    const random = new Random(seed);
    const refused = new Set();
    const write = () => {
      const command = mixedWrite(random);
      // These cut their batch short instead of failing, so the two servers would rightly differ.
      if (!isGenerous && ['XREADGROUP', 'XAUTOCLAIM'].includes(command[0])) return;
      const reply = tight.raw(...command);
      if (reply.startsWith('-OOM')) refused.add(command[0]);
      else expect(reply.length).toBe(roomy.raw(...command).length);
    };
    for (let i = 0; i < 1000; i++) write();
    isGenerous = false;
    const ballast = [];
    while (arena.reserve(200_000)) ballast.push(arena.allocate(100_000));
    for (let i = 0; i < 2500; i++) write();
    for (const pointer of ballast) arena.free(pointer);

    expect([...refused]).toEqual(expect.arrayContaining(['SET', 'HSET', 'SADD', 'ZADD', 'RPUSH', 'XADD', 'BF.MADD']));
    expect(tight.run('DEBUG DIGEST')).toBe(roomy.run('DEBUG DIGEST'));
  },
  60_000,
);

test('while nothing is written, no command waits for a pass', () => {
  const { arena, engine, run } = thinnedOut();
  const steps = [];
  engine.background.add = (step) => steps.push(step);
  run('MEMORY PURGE');
  for (let isRunning = true; isRunning; ) {
    isRunning = steps.map((step) => step()).includes(true);
    const { visits } = arena.relocations;
    run('PING');
    expect(arena.relocations.visits).toBe(visits);
  }
  expect(arena.relocations.moves).toBeGreaterThan(0);
});

test('a pass waits until keys have stopped going', () => {
  const { engine, run, time } = testServer({ replays: false });
  const { arena } = engine.keyspace.gate.store;
  run('DEBUG POPULATE 20000 k 4000');
  for (let part = 1; part < 20; part++) {
    time.advance(200);
    run('EVAL', "for i = ARGV[1], 19999, 20 do redis.call('del', 'k:' .. i) end", 0, part);
  }
  expect(arena.relocations.visits).toBe(0);
  time.advance(4000);
  expect(arena.touchedBytes).toBeLessThan(10 * MB);
});

test('a pass waits while new keys are filling the holes', () => {
  const { arena, run, time } = thinnedOut();
  const visitsBefore = arena.relocations.visits;
  for (let part = 0; part < 20; part++) {
    run('DEBUG', 'POPULATE', 200, `new${part}`, 4000);
    time.advance(200);
  }
  expect(arena.relocations.visits).toBe(visitsBefore);
  time.advance(4000);
  expect(arena.touchedBytes).toBeLessThan(25 * MB);
});

test('the empty slabs that a growing value leaves behind start no pass', () => {
  const { engine, run, time } = testServer({ replays: false });
  for (let length = 512; length < 32_000; length += length >> 4) run('SET', 'growing', 'v'.repeat(length));
  run('DEBUG POPULATE 20000');
  time.settle();
  const { arena } = engine.keyspace.gate.store;
  expect(arena.spanBytes - arena.usedBytes).toBeGreaterThan(3 * MB);
  expect(arena.slackBytes).toBeLessThan(MB);
  expect(arena.relocations.visits).toBe(0);
});
