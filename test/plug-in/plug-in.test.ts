import { describe, expect, test } from 'vitest';
import { step } from '../../src/codec/steps.ts';
import { Slice } from '../../src/protocol/slice.ts';
import { CommandFormat } from '../../src/rdb/command-format.ts';
import { RdbLoader } from '../../src/rdb/rdb-loader.ts';
import { Random } from '../../src/structures/random.ts';
import { mixedWrite } from '../support/mixed-writes.ts';
import { load, save } from '../support/snapshots.ts';
import { testServer } from '../support/test-server.ts';
import { describeValueType } from '../support/value-type-suite.ts';
import { TallyType, tallies } from './tally.ts';

describeValueType({
  type: TallyType,
  features: [tallies],
  write: (key, random) => (random.below(4) > 0 ? ['TALLY.PUSH', key, random.below(1000)] : ['TALLY.SHIFT', key]),
});

test('a server without a type refuses it by name, and one with it lists its module', () => {
  const { engine, run } = testServer({ features: [tallies] });
  run('TALLY.PUSH k 1');
  expect(() => load(testServer().engine, save(engine))).toThrow(`unknown module type 'tallytype' of the key "k"`);
  expect(run('MODULE LIST')).toContainEqual(['name', 'tally', 'ver', 1, 'path', '', 'args', []]);
});

describe('an auxiliary record', () => {
  function serverWithNote(text = '') {
    const server = testServer({ replays: false });
    const note = { text };
    server.engine.keyspace.auxiliaryRecords.push({
      name: 'note-type',
      version: 0,
      get hasData() {
        return note.text !== '';
      },
      save: (out) => out.string(Slice.of(note.text.trim())),
      *load(input) {
        const loaded = yield* step(() => input.string().toString());
        return () => Object.assign(note, { text: loaded });
      },
      rewrite: () => [['ECHO', note.text]],
    });
    return { ...server, note };
  }

  test('takes effect once the load is announced, or its tables are swapped in', () => {
    const file = save(serverWithNote('hello').engine);
    const [direct, beside] = [serverWithNote(), serverWithNote()];
    load(direct.engine, file, {}, 1);
    const { keyspace } = beside.engine;
    const tables = keyspace.databases.map(() => keyspace.newTable());
    const loader = new RdbLoader(keyspace, tables);
    loader.push(file);
    loader.end();
    expect([direct.note.text, beside.note.text]).toEqual(['', '']);
    direct.engine.keyspace.announceLoad();
    keyspace.flush(keyspace.databases, true, tables);
    expect([direct.note.text, beside.note.text]).toEqual(['hello', 'hello']);
  });

  test('has no effect if the load fails', () => {
    const { engine, note } = serverWithNote();
    expect(() => load(engine, save(serverWithNote('hello').engine).subarray(0, -1))).toThrow('end of file');
    engine.keyspace.announceLoad();
    expect(note.text).toBe('');
  });

  test('is refused by a server that does not know it, unless it holds no data', () => {
    const loadInto = (text) => load(testServer().engine, save(serverWithNote(text).engine));
    expect(() => loadInto('hello')).toThrow("data of the unknown module 'note-type'");
    expect(loadInto(' ').counts.loaded).toBe(0);
  });

  test('goes into a plain AOF as commands', () => {
    expect(save(serverWithNote('hello').engine, new CommandFormat()).toString()).toContain('ECHO\r\n$5\r\nhello');
  });
});

test('a feature hears of every key that changes, goes or is loaded', () => {
  const { engine, run, time } = testServer({ replays: false });
  const { databases, gate } = engine.keyspace;
  const contentsOf = (dbIndex) => {
    const contents = new Map();
    databases[dbIndex].walk.forEach(
      (key, value) =>
        void contents.set(
          String(key),
          value.type.toPlain(value, String, () => false),
        ),
    );
    return contents;
  };
  const mirror = [new Map(), new Map()];
  const stale: [number, string][] = [];
  gate.keyChanged.listen((dbIndex, key) => void stale.push([dbIndex, String(key)]));
  gate.databaseReplaced.listen((dbIndex) => {
    if (dbIndex < 2) mirror[dbIndex] = contentsOf(dbIndex);
  });
  const random = new Random(1, 2, 3);
  const rarely = ['SWAPDB 0 1', 'FLUSHDB', 'CONFIG SET maxmemory-policy allkeys-random maxmemory 1'];
  for (let round = 0; round < 60; round++) {
    for (let i = 0; i < 12; i++) run(...mixedWrite(random));
    const key = (run('RANDOMKEY') as string | null) ?? 'none';
    run([`PEXPIRE ${key} 50`, `RENAME ${key} renamed`, `MOVE ${key} 1`, `COPY ${key} copy REPLACE`][round % 4]);
    if (round % 10 === 9) run(rarely[random.below(rarely.length)]);
    run('CONFIG SET maxmemory 0');
    if (round === 30) {
      const file = save(engine);
      run('FLUSHALL');
      load(engine, file);
      engine.keyspace.announceLoad();
    }
    time.advance(200);
    const truth = [contentsOf(0), contentsOf(1)];
    for (const [dbIndex, name] of stale.splice(0))
      if (truth[dbIndex].has(name)) mirror[dbIndex].set(name, truth[dbIndex].get(name));
      else mirror[dbIndex].delete(name);
    expect(mirror).toEqual(truth);
  }
});
