import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { load, stateOf } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { Snapshot } from '../../keyspace/snapshot/snapshot.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import { Random } from '../random.ts';

const COUNT = 1200;
const SHORT_NODES = ['list-max-listpack-size 4'];
const text = (serial) => `a rather repetitive element, with the number ${serial} and nothing else to it`;

function filled(options) {
  const server = testServer(options);
  for (let i = 1; i <= COUNT; i++) server.run(i % 3 === 0 ? 'LPUSH' : 'RPUSH', 'l', text(i % 700));
  return { ...server, arena: server.engine.keyspace.gate.store.arena };
}

function commandSource(seed) {
  const random = new Random(seed, 1, 2);
  const n = (bound) => random.below(bound);
  const pick = (...choices) => choices[n(choices.length)];
  const [index, element] = [() => n(COUNT) - COUNT / 2, () => text(n(700))];
  const removals = [
    () => [pick('LPOP', 'RPOP'), 'l', n(12)],
    () => ['LTRIM', 'l', n(12), -1 - n(12)],
    () => ['LREM', 'l', n(5) - 2, element()],
  ];
  const others = [
    () => [pick('LPUSH', 'RPUSH'), 'l', ...Array.from({ length: 1 + n(30) }, element)],
    () => pick(['LSET', 'l', index(), element()], ['LINSERT', 'l', pick('BEFORE', 'AFTER'), element(), element()]),
    () => ['LMOVE', 'l', pick('l', 'other'), pick('LEFT', 'RIGHT'), pick('LEFT', 'RIGHT')],
    () => pick(['LINDEX', 'l', index()], ['LRANGE', 'l', 500 + n(20), 530], ['LPOS', 'l', element(), 'RANK', -2]),
    () => ['COPY', 'l', 'twin', 'REPLACE'],
  ];
  return { removal: () => pick(...removals)(), any: () => pick(...removals, ...others, ...others)() };
}

describe.each([1, 3])('with list-compress-depth %i, compressed lists', (depth) => {
  const config = [...SHORT_NODES, `list-compress-depth ${depth}`];

  test('answer as plain ones do, and stay as they were for a snapshot', () => {
    const [compressed, plain] = [filled({ config }), filled()];
    const commands = commandSource(depth);
    const runOnBoth = (count) => {
      for (let i = 0; i < count; i++) {
        const command = commands.any();
        expect(compressed.raw(...command), command.join(' ')).toBe(plain.raw(...command));
      }
    };
    runOnBoth(200);
    const expected = stateOf(compressed.engine, true);
    const snapshot = new Snapshot(compressed.engine.keyspace, new RdbFormat(), 16);
    const chunks = [];
    for (; !snapshot.isDone; chunks.push(snapshot.take(20).toOwnBuffer())) runOnBoth(chunks.length < 100 ? 5 : 0);
    const copy = testServer({ config, replays: false });
    load(copy.engine, Buffer.concat(chunks));
    expect(stateOf(copy.engine, true)).toEqual(expected);

    compressed.run('MEMORY PURGE');
    compressed.time.advance(1000);
    expect(compressed.arena.relocations.moves).toBeGreaterThan(0);
    runOnBoth(200);
    expect(compressed.run('DEBUG DIGEST')).toBe(plain.run('DEBUG DIGEST'));
  });

  test('are not changed by a removal that is refused the memory to expand them', () => {
    let isGenerous = true;
    const pages = { acquire: (bytes) => (isGenerous ? Buffer.alloc(bytes) : undefined), release() {} };
    const [tight, roomy] = [filled({ config, pages }), filled()];
    const commands = commandSource(depth);
    const refused = new Set();
    const ballast = [];
    isGenerous = false;
    for (let i = 0; i < 300; i++) {
      for (let bytes = 4096; bytes > 100; bytes -= bytes > 512 ? 512 : 8) {
        expect(() => {
          for (;;) ballast.push(tight.arena.allocate(bytes));
        }).toThrow('cannot allocate');
      }
      const command = commands.removal();
      const reply = tight.raw(...command);
      if (reply.startsWith('-OOM')) refused.add(command[0]);
      else expect(reply).toBe(roomy.raw(...command));
    }
    for (const pointer of ballast) tight.arena.free(pointer);
    expect([...refused]).toEqual(expect.arrayContaining(['LTRIM', 'LREM']));
    expect(tight.run('DEBUG DIGEST')).toBe(roomy.run('DEBUG DIGEST'));
  });
});

test.each(['RPUSH', 'LPUSH'])(
  'a list that %s made takes a fraction of its bytes, also once it is restored',
  (command) => {
    const { run } = testServer({ config: ['list-max-listpack-size 16', 'list-compress-depth 1'] });
    const count = 2000;
    for (let i = 0; i < count; i++) run(command, 'long', text(i));
    run('RESTORE', 'restored', 0, run('DUMP long'));
    for (const key of ['long', 'restored']) {
      const bytes = run(`MEMORY USAGE ${key} SAMPLES 0`);
      expect(bytes).toBeLessThan((count * text(0).length) / 2);
      expect(run(`MEMORY USAGE ${key}`)).toBeLessThan(bytes * 1.2);
    }
  },
);

test.each([
  ['random elements stays as it is', () => randomBytes(100), 1, false],
  ['repeated elements stays as it is by default', () => 'x'.repeat(100), 0, false],
  ['repeated elements shrinks with list-compress-depth', () => 'x'.repeat(100), 1, true],
])('a long list of %s, and DEBUG OBJECT tells which', (_, element, depth, shrinks) => {
  const { run } = testServer({ config: [...SHORT_NODES, `list-compress-depth ${depth}`] });
  for (let i = 0; i < 2000; i++) run('RPUSH', 'l', element());
  expect(run('MEMORY USAGE l SAMPLES 0') < 2000 * element().length).toBe(shrinks);
  run('CONFIG', 'SET', 'list-compress-depth', 1 - depth);
  expect(run('DEBUG OBJECT l')).toContain(`ql_compressed:${shrinks ? 1 : 0}`);
});
