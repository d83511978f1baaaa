import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mixedWrite } from '../../test/support/mixed-writes.ts';
import { testServer } from '../../test/support/test-server.ts';
import type { Arena } from '../structures/arena/arena.ts';
import { Random } from '../structures/random.ts';
import { compactKeyspace } from './compaction.ts';

const CONFIG = ['list-max-listpack-size 8', 'stream-node-max-entries 4'];

function finish(walk) {
  for (;;) {
    const { done, value } = walk.next();
    if (done) return value;
  }
}

/** Takes the lowest 21 MB, so that the data lies above a gap once they are freed, and all of it has to move. */
function ballast(arena: Arena) {
  const pointers = [2 ** 20, 4 * 2 ** 20, 16 * 2 ** 20].map((bytes) => arena.allocate(bytes));
  return () => {
    for (const pointer of pointers) arena.free(pointer);
  };
}

/** The digest, and what it leaves out: the order of sorted sets, consumer groups and expiry times. */
function everything(run) {
  const names = (prefix) => run(`KEYS ${prefix}*`).sort();
  return [
    run('DEBUG DIGEST'),
    names('zset').map((key) => run(`ZREVRANGE ${key} 0 -1`).map((member) => run('ZRANK', key, member))),
    names('list').map((key) => run(`LINDEX ${key} -9`)),
    names('stream').map((key) => run(`XINFO STREAM ${key} FULL COUNT 0`)),
    names('k').map((key) => run(`PEXPIRETIME ${key}`)),
  ];
}

test('a pass moves every allocation of every type, and changes nothing that a client can see', () => {
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const { engine, run } = testServer({ config: CONFIG, replays: false });
      const { arena } = engine.keyspace.gate.store;
      engine.memory.compactionVetoes.add(() => true);
      const dropBallast = ballast(arena);
      const random = new Random(seed);
      for (let i = 0; i < 2500; i++) run(...mixedWrite(random));
      dropBallast();
      const [before, usedBytes] = [everything(run), arena.usedBytes];

      const { allocationCount } = finish(arena.planEvacuation());
      finish(compactKeyspace(engine.keyspace));
      arena.endEvacuation();
      expect(arena.relocations.moves).toBe(allocationCount);
      expect([everything(run), arena.usedBytes]).toEqual([before, usedBytes]);
    }),
    { seed: 1, numRuns: 3 },
  );
}, 60_000);

test('writes between the steps of a pass give the same data as without one', () => {
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const [moving, still] = [0, 1].map(() => testServer({ config: CONFIG, replays: false }));
      const { keyspace } = moving.engine;
      const { arena } = keyspace.gate.store;
      const dropBallast = ballast(arena);
      for (const { engine } of [moving, still]) engine.memory.compactionVetoes.add(() => true);
      const random = new Random(seed);
      const write = (command = mixedWrite(random)) => expect(moving.raw(...command)).toBe(still.raw(...command));
      for (let i = 0; i < 1500; i++) write();
      dropBallast();

      for (let pass = 0; pass < 2; pass++) {
        for (const _ of arena.planEvacuation()) write();
        for (const _ of compactKeyspace(keyspace)) {
          if (random.below(5) === 0) write();
          if (random.below(2000) === 0) write(['SWAPDB 0 1']);
        }
        arena.endEvacuation();
      }
      expect(arena.relocations.moves).toBeGreaterThan(1000);
      expect(everything(moving.run)).toEqual(everything(still.run));
      for (const { time } of [moving, still]) {
        time.jump(1_500_000);
        time.advance(1000);
      }
      for (let n = 0; n < 40; n++) write([`HLEN hash${n}`]);
    }),
    { seed: 1, numRuns: 3 },
  );
}, 60_000);

test('a pass leaves a flushed table to the reclaimer', () => {
  const { engine, run } = testServer({ replays: false });
  const { arena } = engine.keyspace.gate.store;
  const dropBallast = ballast(arena);
  run('DEBUG POPULATE 5000');
  engine.memory.compactionVetoes.add(() => true);
  dropBallast();
  finish(arena.planEvacuation());
  const walk = compactKeyspace(engine.keyspace);
  walk.next();
  const { moves } = arena.relocations;
  run('FLUSHALL');
  finish(walk);
  arena.endEvacuation();
  expect([arena.relocations.moves, arena.usedBytes]).toEqual([moves, 0]);
});
