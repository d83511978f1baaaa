import { describe, expect, test, vi } from 'vitest';
import { load, save, stateOf } from '../../../test/support/snapshots.ts';
import type { TestCommand } from '../../../test/support/test-client.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { CommandFormat } from '../../rdb/command-format.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import { Random } from '../../structures/random.ts';
import { Snapshot } from './snapshot.ts';

const SMALL_ENCODINGS = [
  ...['hash-max-listpack-entries', 'set-max-listpack-entries', 'set-max-intset-entries', 'zset-max-listpack-entries'],
  ...['list-max-listpack-size', 'stream-node-max-entries'],
].map((name) => `${name} 3`);

function commandSource(random: Random): () => TestCommand {
  const n = (bound: number) => random.below(bound);
  const pick = <T>(...choices: T[]) => choices[n(choices.length)];
  const key = (type: string) => `${type}${n(3)}`;
  const anyKey = () => key(pick('s', 'l', 'S', 'z', 'h', 'x', 'b', 'p'));
  const name = () => pick(`m${n(60)}`, n(60));
  const text = () => `v${n(100)}`.repeat(pick(1, 1, 5, 40));
  const many = (make: () => TestCommand) => Array.from({ length: 1 + n(pick(3, 40)) }, make).flat();
  const id = () => `1-${n(30)}`;
  const toSameType = (command: string, ...rest: TestCommand): TestCommand => {
    const from = anyKey();
    return [command, from, key(from[0]), ...rest];
  };
  const writes: (() => TestCommand)[] = [
    () => ['SET', pick(key('s'), `k${n(200)}`), pick<string | number>(text(), n(9))],
    () => pick(['APPEND', key('s'), text()], ['SETRANGE', key('s'), n(99), text()], ['SETBIT', key('s'), n(900), n(2)]),
    () => pick(['INCR', key('s')], ['BITFIELD', key('s'), 'INCRBY', 'u8', n(99), 1], ['BITOP', 'NOT', 's0', key('s')]),
    () => pick(['PFADD', key('p'), ...many(() => [name()])], ['PFCOUNT', key('p')], ['PFMERGE', key('p'), key('p')]),
    () => [pick('LPUSH', 'RPUSH'), key('l'), ...many(() => [name()])],
    () => pick(['LPOP', key('l'), n(9)], ['LSET', key('l'), n(9), text()], ['LREM', key('l'), 0, name()]),
    () =>
      pick(['LTRIM', key('l'), n(5), -n(9)], ['LINSERT', key('l'), 'AFTER', name(), 'i'], ['RPOPLPUSH', 'l0', 'l1']),
    () => [pick('SADD', 'SADD', 'SREM'), key('S'), ...many(() => [name()])],
    () => pick(['SPOP', key('S'), n(30)], ['SMOVE', key('S'), key('S'), name()], ['SINTERSTORE', 'S0', 'S0', 'S1']),
    () => ['ZADD', key('z'), ...many(() => [n(50) / 2, name()])],
    () =>
      pick(['ZPOPMIN', key('z'), n(20)], ['ZREMRANGEBYRANK', key('z'), n(5), n(30)], ['ZINCRBY', key('z'), 1, name()]),
    () => ['HSET', key('h'), ...many(() => [name(), text()])],
    () => pick(['HDEL', key('h'), ...many(() => [name()])], ['HPERSIST', key('h'), 'FIELDS', 1, name()]),
    () => ['HPEXPIRE', key('h'), 1 + n(900), 'FIELDS', 3, name(), name(), name()],
    () => ['XADD', key('x'), '1-*', pick('a', 'b'), text()],
    () => pick(['XDEL', key('x'), id(), id()], ['XTRIM', key('x'), 'MAXLEN', n(20)], ['XACK', key('x'), 'g', id()]),
    () => pick(['XGROUP', 'CREATE', key('x'), 'g', 0], ['XREADGROUP', 'GROUP', 'g', name(), 'STREAMS', key('x'), '>']),
    () => ['BF.INSERT', key('b'), 'CAPACITY', 20, 'ITEMS', ...many(() => [name()])],
    () => pick(['DEL', anyKey()], ['PEXPIRE', anyKey(), n(900)], ['PERSIST', anyKey()], ['MOVE', anyKey(), n(2)]),
    () => pick(toSameType('RENAME'), toSameType('COPY', 'REPLACE'), ['SELECT', n(2)]),
  ];
  return () =>
    n(150) === 0 ? pick<TestCommand>(['FLUSHALL'], ['FLUSHDB'], ['SWAPDB', 0, 1], ['SWAPDB', 0, 1]) : pick(...writes)();
}

describe.each(['RDB', 'commands'])('a snapshot as %s', (kind) => {
  test.each(Array.from({ length: 8 }, (_, seed) => seed))('holds the moment it began, with seed %i', (seed) => {
    const random = new Random(seed, 7, 8, 9);
    const nextCommand = commandSource(random);
    const { engine, run, time } = testServer({ config: SMALL_ENCODINGS });
    const copy = testServer({ replays: false });
    copy.engine.keyspace.gate.expiryRules.push(() => 'ignore');
    const write = (count: number) => {
      for (let i = 0; i < count; i++) run(...nextCommand());
      time.advance(random.below(30));
    };
    for (let round = 0; round < 6; round++) {
      write(150);
      const expected = stateOf(engine, kind === 'RDB');
      const format = kind === 'RDB' ? new RdbFormat() : new CommandFormat();
      const snapshot = new Snapshot(engine.keyspace, format, [16, 16, 400, undefined][random.below(4)]);
      const chunks: Buffer[] = [];
      let takesLeft = round % 3 === 1 ? random.below(9) : Infinity;
      for (; takesLeft > 0 && !snapshot.isDone; takesLeft--) {
        write(random.below(chunks.length === 0 ? 120 : 6));
        chunks.push(snapshot.take(random.below(4)).toOwnBuffer());
      }
      snapshot.cancel();
      if (takesLeft === 0) continue;
      copy.run('FLUSHALL');
      if (kind === 'RDB') load(copy.engine, Buffer.concat(chunks));
      else copy.client.write(Buffer.concat(chunks));
      expect(copy.client.read().filter((reply) => reply instanceof Error)).toEqual([]);
      expect(stateOf(copy.engine, kind === 'RDB')).toEqual(expected);
      expect(snapshot.savedKeys).toBe(snapshot.keyCount);
    }
  });
});

describe.each(['RDB', 'commands'])('a frozen list and stream as %s', (kind) => {
  test.each([1, 2, 3, 4, 5, 6])('stay as they were under writes all over them, with seed %i', (seed) => {
    const random = new Random(seed, 1, 2);
    const n = (bound: number) => random.below(bound);
    const { engine, run } = testServer({ config: SMALL_ENCODINGS });
    const [group, consumer, id] = [() => `g${n(2)}`, () => `c${n(4)}`, () => `1-${n(200)}`];
    const writes: (() => TestCommand)[] = [
      () => [['LPUSH', 'RPUSH'][n(2)], 'l', n(200), n(200)],
      () => [['LPOP', 'RPOP'][n(2)], 'l', n(5)],
      () => ['LSET', 'l', n(200) - 100, 'set'],
      () => ['LINSERT', 'l', ['BEFORE', 'AFTER'][n(2)], n(200), 'inserted'],
      () => ['LREM', 'l', n(3) - 1, n(200)],
      () => ['XADD', 'x', '1-*', 'f', n(9)],
      () => ['XREADGROUP', 'GROUP', group(), consumer(), 'COUNT', 4, 'STREAMS', 'x', ['>', '>', id()][n(3)]],
      () => ['XACK', 'x', group(), id(), id()],
      () => ['XCLAIM', 'x', group(), consumer(), 0, id(), id(), 'FORCE'],
      () => ['XAUTOCLAIM', 'x', group(), consumer(), 0, id(), 'COUNT', 3],
      () => (n(4) > 0 ? ['XGROUP', 'CREATE', 'x', group(), 0] : ['XGROUP', 'DELCONSUMER', 'x', group(), consumer()]),
      () => (n(12) > 0 ? ['XGROUP', 'SETID', 'x', group(), id()] : ['XGROUP', 'DESTROY', 'x', group()]),
      () => (n(2) > 0 ? ['XDEL', 'x', id(), id()] : ['XTRIM', 'x', 'MAXLEN', 150 + n(50)]),
      () => (n(40) > 0 ? ['LINDEX', 'l', n(200) - 100] : ['DEL', ['l', 'x'][n(2)]]),
    ];
    for (let i = 0; i < 200; i++) for (const command of [`RPUSH l ${i}`, `XADD x 1-${i + 1} f ${i}`]) run(command);
    for (const name of ['g0', 'g1']) run('XGROUP', 'CREATE', 'x', name, 0);
    for (let i = 0; i < 120; i++) run('XREADGROUP', 'GROUP', group(), consumer(), 'COUNT', 3, 'STREAMS', 'x', '>');
    const expected = stateOf(engine, kind === 'RDB');
    const snapshot = new Snapshot(engine.keyspace, kind === 'RDB' ? new RdbFormat() : new CommandFormat(), 16);
    const chunks: Buffer[] = [];
    while (!snapshot.isDone) {
      for (let i = n(8 * seed); i > 0; i--) run(...writes[n(writes.length)]());
      chunks.push(snapshot.take().toOwnBuffer());
    }
    const copy = testServer({ replays: false });
    if (kind === 'RDB') load(copy.engine, Buffer.concat(chunks));
    else copy.client.write(Buffer.concat(chunks));
    expect(stateOf(copy.engine, kind === 'RDB')).toEqual(expected);
  });
});

test('a write to a long list or stream visits only the nodes and pending entries that it needs', () => {
  const { engine, run } = testServer({ config: SMALL_ENCODINGS });
  for (let i = 0; i < 600; i++) for (const command of [`RPUSH l ${i}`, `XADD x 1-${i + 1} f ${i}`]) run(command);
  run('XGROUP CREATE x g 0');
  run('XREADGROUP GROUP g c STREAMS x >');
  const snapshot = new Snapshot(engine.keyspace, new RdbFormat(), 16);
  const reads = vi.spyOn(engine.keyspace.gate.store.arena, 'block');
  for (const command of ['LPOP l', 'RPUSH l a', 'XADD x 2-0 f v', 'XACK x g 1-300']) run(command);
  expect(reads.mock.calls.length).toBeLessThan(200);
  snapshot.cancel();
});

function serverWithHugeValues() {
  const server = testServer();
  const numbers = Array.from({ length: 20_000 }, (_, i) => i);
  server.run('HSET', 'hash', ...numbers.flatMap((i) => [`field ${i}`, i]));
  server.run('RPUSH', 'list', ...numbers.map((i) => `element number ${i}`));
  server.run('SETRANGE', 'string', 3_000_000, 'end');
  return server;
}

test('writing to, renaming and deleting huge values copies only what changes', () => {
  const { engine, run, time } = serverWithHugeValues();
  const expected = stateOf(engine);
  const snapshot = new Snapshot(engine.keyspace, new RdbFormat());
  run('HSET', 'hash', 'field 5', 'changed');
  run('LPOP', 'list');
  run('APPEND', 'string', 'more');
  run('SETRANGE', 'string', 1_000_000, 'changed');
  run('SETBIT', 'string', 7, 1);
  run('RENAME', 'hash', 'renamed');
  run('DEL', 'renamed', 'list', 'string');
  time.settle();
  expect(snapshot.waitingBytes).toBeLessThan(200_000);
  const chunks: Buffer[] = [];
  while (!snapshot.isDone) chunks.push(snapshot.take().toOwnBuffer());
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThan(150_000);
  const copy = testServer({ replays: false });
  load(copy.engine, Buffer.concat(chunks));
  expect(stateOf(copy.engine)).toEqual(expected);
});

test('without time, each take still gets on, by one bucket or piece', () => {
  const { engine, run } = testServer({ config: SMALL_ENCODINGS });
  run('RPUSH', 'list', ...Array.from({ length: 90 }, (_, i) => i));
  const snapshot = new Snapshot(engine.keyspace, new RdbFormat(), 16);
  const chunks: Buffer[] = [];
  while (!snapshot.isDone) chunks.push(snapshot.take(Infinity, () => false).toOwnBuffer());
  const copy = testServer({ replays: false });
  load(copy.engine, Buffer.concat(chunks));
  expect([chunks.length >= 30, stateOf(copy.engine)]).toEqual([true, stateOf(engine)]);
});

test('copies wait, and are counted, until they are taken', () => {
  const { engine, run } = testServer();
  for (let i = 0; i < 100; i++) run('SET', i, 'x'.repeat(2000));
  const snapshot = new Snapshot(engine.keyspace, new RdbFormat({ compresses: false }));
  for (let i = 0; i < 100; i++) run('DEL', i);
  expect(snapshot.waitingBytes).toBeGreaterThan(200_000);
  while (!snapshot.isDone) snapshot.take();
  expect(snapshot.waitingBytes).toBe(0);
});

test('a second snapshot is refused until the first is cancelled, and then misses no key', () => {
  const { engine, run } = testServer();
  for (let i = 0; i < 50; i++) run('SET', i, i);
  const first = new Snapshot(engine.keyspace, new RdbFormat());
  first.take(7);
  expect(first.savedKeys).toBe(7);
  expect(() => save(engine)).toThrow('running already');
  first.cancel();
  expect(load(testServer({ replays: false }).engine, save(engine)).counts.loaded).toBe(50);
});
