import { describe, expect, test } from 'vitest';
import { RdbError } from '../../src/codec/rdb-error.ts';
import type { Engine } from '../../src/engine/engine.ts';
import { compactKeyspace } from '../../src/keyspace/compaction.ts';
import { Snapshot } from '../../src/keyspace/snapshot/snapshot.ts';
import { CommandFormat } from '../../src/rdb/command-format.ts';
import { RdbFormat } from '../../src/rdb/rdb-format.ts';
import { finishWalk } from '../../src/structures/arena/evacuation.ts';
import { Random } from '../../src/structures/random.ts';
import type { ValueType } from '../../src/values/value-type.ts';
import { tightServer } from './refused-memory.ts';
import { load, save, stateOf } from './snapshots.ts';
import type { TestCommand } from './test-client.ts';
import { type TestServerOptions, testServer } from './test-server.ts';

export interface TypeUnderTest extends Pick<TestServerOptions, 'config' | 'features'> {
  readonly type: ValueType;
  /** A command that may change this key. Some must create it, most should add to it, and any may fail. */
  write(key: string, random: Random): TestCommand;
  /** How many writes give a value of many allocations. */
  readonly writesToFill?: number;
}

const KEYS = ['a', 'b', 'c'];
/** With this limit, every value that has an allocation of its own is frozen. */
const HUGE_BYTES = 16;

/** Takes a type through all that the server does to values. Each server checks for leaks when its test ends. */
export function describeValueType({ type, write, writesToFill = 150, config, features }: TypeUnderTest): void {
  const emptyServer = () => testServer({ config, features, replays: false });
  const filled = (seed = 1, server = testServer({ config, features })) => {
    const random = new Random(seed, 5, 7);
    const writeAny = () => server.run(...write(KEYS[random.below(KEYS.length)], random));
    for (const key of KEYS) {
      for (let i = 0; i < writesToFill || server.run('EXISTS', key) === 0; i++) server.run(...write(key, random));
      expect(server.run('TYPE', key)).toBe(type.name);
    }
    server.run('PEXPIREAT', 'b', 4_000_000_000_000);
    return { ...server, random, writeAny };
  };
  const loadedFrom = (kind: string, bytes: Buffer): Engine => {
    const { engine, client } = emptyServer();
    if (kind === 'RDB') load(engine, bytes);
    else client.write(bytes);
    expect(client.read().filter((reply) => reply instanceof Error)).toEqual([]);
    return engine;
  };
  const formatFor = (kind: string) => (kind === 'RDB' ? new RdbFormat() : new CommandFormat());

  describe(`the type ${type.name}`, () => {
    test('loads from an RDB that arrives in chunks of any size', () => {
      const { engine } = filled();
      for (const chunkBytes of [3, 4096]) {
        const target = emptyServer();
        load(target.engine, save(engine), {}, chunkBytes);
        expect(contentsOf(target.engine)).toEqual(contentsOf(engine));
      }
    });

    test('loads from an AOF of plain commands', () => {
      const { engine } = filled();
      expect(contentsOf(loadedFrom('commands', save(engine, new CommandFormat())), false)).toEqual(
        contentsOf(engine, false),
      );
    });

    test('moves through DUMP and RESTORE, COPY and RENAME, and a copy shares nothing', () => {
      const { engine, run, random } = filled();
      const before = plainOf(engine, 'a');
      expect(run('RESTORE', 'restored', 0, run('DUMP', 'a') as string)).toBe('OK');
      if (type.refusesCopy) run('RESTORE', 'copy', 0, run('DUMP', 'a') as string);
      else expect(run('COPY a copy')).toBe(1);
      expect(run('RENAME copy renamed')).toBe('OK');
      const digest = run('DEBUG DIGEST-VALUE a');
      for (let i = 0; i < 40; i++) run(...write('a', random));
      run('DEL a');
      for (const key of ['restored', 'renamed'])
        expect([plainOf(engine, key), run('DEBUG', 'DIGEST-VALUE', key)]).toEqual([before, digest]);
    });

    describe.each(['RDB', 'commands'])('in a snapshot as %s', (kind) => {
      test.each([1, 2, 3])('stays as it was under writes, with seed %i', (seed) => {
        const { engine, run, random, writeAny } = filled(seed);
        const expected = contentsOf(engine, kind === 'RDB');
        const snapshot = new Snapshot(engine.keyspace, formatFor(kind), HUGE_BYTES);
        const chunks: Uint8Array[] = [];
        for (let round = 0; !snapshot.isDone; round++) {
          for (let i = round < 300 ? random.below(round === 0 ? 40 : 4) : 0; i > 0; i--) writeAny();
          if (round === 2 * seed) run(['RENAME a moved', 'DEL a b', 'FLUSHALL'][seed - 1]);
          chunks.push(snapshot.take(1, () => false).toOwnBuffer());
        }
        expect(contentsOf(loadedFrom(kind, Buffer.concat(chunks)), kind === 'RDB')).toEqual(expected);
      });
    });

    test('is freed when it is deleted during a snapshot that is then cancelled', () => {
      const { engine, run, writeAny } = filled();
      const snapshot = new Snapshot(engine.keyspace, new RdbFormat(), HUGE_BYTES);
      for (let i = 0; i < 20; i++) writeAny();
      run('DEL a b c');
      snapshot.cancel();
      expect(bytesAfterFlush(engine)).toBe(0);
    });

    test('has every allocation moved by compaction', () => {
      const { engine, dropBallast } = withBallast(emptyServer());
      const { arena } = engine.keyspace.gate.store;
      const before = [contentsOf(engine), arena.usedBytes - dropBallast()];
      const plan = arena.planEvacuation();
      let planned = plan.next();
      while (!planned.done) planned = plan.next();
      finishWalk(compactKeyspace(engine.keyspace));
      arena.endEvacuation();
      expect(arena.relocations.moves).toBe(planned.value.allocationCount);
      expect([contentsOf(engine), arena.usedBytes]).toEqual(before);
    });

    test('can be written between the steps of compaction', () => {
      const [moving, still] = [withBallast(emptyServer()), withBallast(emptyServer())];
      const { arena } = moving.engine.keyspace.gate.store;
      for (const { dropBallast } of [moving, still]) dropBallast();
      for (const plan = arena.planEvacuation(); !plan.next().done; );
      for (const walk = compactKeyspace(moving.engine.keyspace); !walk.next().done; )
        for (const { writeAny } of [moving, still]) writeAny();
      arena.endEvacuation();
      expect(contentsOf(moving.engine)).toEqual(contentsOf(still.engine));
    });

    test('is counted, expired and evicted', () => {
      const { engine, run, time } = filled();
      const { arena } = engine.keyspace.gate.store;
      const [usage, { usedBytes }] = [run('MEMORY USAGE c SAMPLES 0') as number, arena];
      run('DEL c');
      while (engine.keyspace.gate.reclaimer.step());
      expect(Math.abs(usedBytes - arena.usedBytes - usage)).toBeLessThan(64 + usage / 3);
      run('PEXPIRE a 5');
      time.advance(10);
      expect(run('EXISTS a b')).toBe(1);
      run('CONFIG SET maxmemory-policy allkeys-lru maxmemory 1');
      run('SET k v');
      expect(run('EXISTS b')).toBe(0);
    });

    test('is written wholly or not at all when the system refuses memory', () => {
      const tight = tightServer({ config, features });
      const [{ random }, ample] = [filled(1, tight), filled()];
      for (let i = 0; i < 12; i++) {
        const command = write(['a', 'b', 'new'][i % 3], random);
        expect(tight.runShortOfMemory(...command)).toBe(ample.raw(...command));
      }
      expect(contentsOf(tight.engine)).toEqual(contentsOf(ample.engine));
    });

    test('is refused when damaged, or loads as sound data', () => {
      const random = new Random(3, 1, 4);
      const [source, first, second] = [emptyServer(), emptyServer(), emptyServer()];
      for (let i = 0; i < 12 || source.run('EXISTS a') === 0; i++) source.run(...write('a', random));
      const file = save(source.engine, new RdbFormat({ compresses: false }));
      for (let round = 0; round < 100; round++) {
        const damaged = Buffer.from(file);
        damaged[random.below(file.length)] += [1, -1, random.below(256)][random.below(3)];
        for (const { run } of [first, second]) run('FLUSHALL');
        try {
          load(first.engine, damaged, { verifiesChecksum: false });
        } catch (error) {
          if (!(error instanceof RdbError)) throw error;
          continue;
        }
        load(second.engine, save(first.engine));
        expect(contentsOf(second.engine)).toEqual(contentsOf(first.engine));
        first.run(...write('a', random));
      }
    });
  });

  /** Fills a server above 21 MB that are then freed, so that all of its data has to move. */
  function withBallast(server: ReturnType<typeof testServer>) {
    const { arena } = server.engine.keyspace.gate.store;
    server.engine.memory.compactionVetoes.add(() => true);
    const ballast = [1, 4, 16].map((megabytes) => arena.allocate(megabytes * 2 ** 20));
    const dropBallast = (): number => {
      const { usedBytes } = arena;
      for (const pointer of ballast) arena.free(pointer);
      return usedBytes - arena.usedBytes;
    };
    return { ...filled(1, server), dropBallast };
  }
}

/** Plain commands cannot bring back all of a stream's groups. */
function contentsOf(engine: Engine, withGroups = true) {
  const plain: Record<string, unknown> = {};
  for (const db of engine.keyspace.databases)
    db.walk.forEach((key, value) => {
      plain[`${db.index} ${key}`] = value.type.toPlain(value, String, () => false);
    });
  return { state: stateOf(engine, withGroups), plain };
}

function plainOf(engine: Engine, key: string): unknown {
  return contentsOf(engine).plain[`0 ${key}`];
}

function bytesAfterFlush({ keyspace }: Engine): number {
  keyspace.flush();
  while (keyspace.gate.reclaimer.step());
  return keyspace.gate.store.arena.usedBytes;
}
