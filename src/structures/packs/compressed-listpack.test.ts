import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { load, stateOf } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { Snapshot } from '../../keyspace/snapshot/snapshot.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import { Random } from '../random.ts';

const COUNT = 2400;
const SHORT_NODES = ['list-max-listpack-size 4', 'stream-node-max-entries 4'];
const text = (serial) => `a rather repetitive element, with the number ${serial} and nothing else to it`;

/** With short nodes, both its list and its stream are long enough to be compressed. */
function filled(options) {
  const server = testServer(options);
  for (let i = 1; i <= COUNT; i++) {
    server.run(i % 3 === 0 ? 'LPUSH' : 'RPUSH', 'l', text(i % 700));
    server.run('XADD', 'x', `${i}-1`, 'f', text(i));
  }
  server.run('XGROUP CREATE x g 0');
  return { ...server, arena: server.engine.keyspace.gate.store.arena };
}

function commandSource(seed) {
  const random = new Random(seed, 1, 2);
  const n = (bound) => random.below(bound);
  const pick = (...choices) => choices[n(choices.length)];
  const [index, element, id] = [() => n(COUNT) - COUNT / 2, () => text(n(700)), () => `${n(COUNT)}-1`];
  const removals = [
    () => [pick('LPOP', 'RPOP'), 'l', n(12)],
    () => ['LTRIM', 'l', n(12), -1 - n(12)],
    () => ['LREM', 'l', n(5) - 2, element()],
    () => ['XDEL', 'x', ...Array.from({ length: 1 + n(3) }, id)],
    () => ['XTRIM', 'x', ...pick(['MAXLEN', 1000 + n(COUNT)], ['MINID', n(COUNT / 2)])],
  ];
  const others = [
    () => [pick('LPUSH', 'RPUSH'), 'l', ...Array.from({ length: 1 + n(30) }, element)],
    () => pick(['LSET', 'l', index(), element()], ['LINSERT', 'l', pick('BEFORE', 'AFTER'), element(), element()]),
    () => ['LMOVE', 'l', pick('l', 'other'), pick('LEFT', 'RIGHT'), pick('LEFT', 'RIGHT')],
    () => pick(['LINDEX', 'l', index()], ['LRANGE', 'l', 1000 + n(20), 1030], ['LPOS', 'l', element(), 'RANK', -2]),
    () => ['XADD', 'x', `${COUNT}-*`, pick('f', 'g'), element()],
    () => [pick('XRANGE', 'XREVRANGE'), 'x', id(), id(), 'COUNT', 9],
    () => ['XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 9, 'STREAMS', 'x', pick('>', id())],
    () => pick(['COPY', 'l', 'twin', 'REPLACE'], ['COPY', 'x', 'twin', 'REPLACE']),
  ];
  return { removal: () => pick(...removals)(), any: () => pick(...removals, ...others, ...others)() };
}

describe.each([0, 1, 3])('with list-compress-depth %i, compressed lists and streams', (depth) => {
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
    expect([...refused]).toEqual(expect.arrayContaining(['LTRIM', 'LREM', 'XDEL', 'XTRIM']));
    expect(tight.run('DEBUG DIGEST')).toBe(roomy.run('DEBUG DIGEST'));
  });
});

test.each([
  ['RPUSH', (serial) => [text(serial)]],
  ['LPUSH', (serial) => [text(serial)]],
  ['XADD', (serial) => ['*', 'f', text(serial)]],
])('what %s makes very long takes a fraction of its bytes, also once it is restored', (command, element) => {
  const { run } = testServer({ config: ['list-max-listpack-size 16', 'stream-node-max-entries 16'] });
  const count = 20_000;
  for (let i = 0; i < count; i++) run(command, 'long', ...element(i));
  run('RESTORE', 'restored', 0, run('DUMP long'));
  for (const key of ['long', 'restored']) {
    const bytes = run(`MEMORY USAGE ${key} SAMPLES 0`);
    expect(bytes).toBeLessThan((count * text(0).length) / 2);
    expect(run(`MEMORY USAGE ${key}`)).toBeLessThan(bytes * 1.2);
  }
});

test.each([
  ['random elements stays as it is', () => randomBytes(100), 1, false],
  ['long elements stays as it is by default', () => 'x'.repeat(200), 0, false],
  ['long elements shrinks with list-compress-depth', () => 'x'.repeat(200), 1, true],
])('a list of %s', (_, element, depth, shrinks) => {
  const { run } = testServer({ config: [...SHORT_NODES, `list-compress-depth ${depth}`] });
  for (let i = 0; i < 4000; i++) run('RPUSH', 'l', element());
  expect(run('MEMORY USAGE l SAMPLES 0') < 4000 * element().length).toBe(shrinks);
});
