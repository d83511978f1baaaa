import { describe, expect, test } from 'vitest';
import { recordedFile, testWithRecordings } from '../../../test/support/recordings.ts';
import { load, save } from '../../../test/support/snapshots.ts';
import { infoField, testServer } from '../../../test/support/test-server.ts';
import { RdbError } from '../../codec/rdb-error.ts';
import { createServer } from '../../index.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';
import { CommandFormat } from '../../rdb/command-format.ts';

const refusal = (text) => expect.objectContaining({ message: expect.stringContaining(text) });
const definitionOf = (run, name) => run('FT.INFO', name).slice(0, 8);

function indexed(options = {}) {
  const server = testServer(options);
  server.run('FT.CREATE i PREFIX 2 a: b: SCHEMA t TEXT g TAG');
  server.run('HSET a:1 t fox g red');
  server.run('HSET b:1 t fox g secret');
  return server;
}

describe('definitions', () => {
  const SETUP = [
    `FT.CREATE h PREFIX 1 h: FILTER "@n > 0" LANGUAGE german LANGUAGE_FIELD l SCORE 0.5 SCORE_FIELD s PAYLOAD_FIELD p
     STOPWORDS 1 der NOFREQS TEMPORARY 999 SCHEMA t AS as TEXT WEIGHT 2.5 PHONETIC dm:en SORTABLE UNF WITHSUFFIXTRIE
     g TAG SEPARATOR ; CASESENSITIVE INDEXEMPTY n NUMERIC SORTABLE at GEO INDEXMISSING`,
    `FT.CREATE j ON JSON STOPWORDS 0 SCHEMA $.g[*] AS g TAG $.v AS v VECTOR FLAT 6 TYPE FLOAT64 DIM 2 DISTANCE_METRIC IP
     $.w[*] AS w VECTOR HNSW 10 TYPE INT8 DIM 3 DISTANCE_METRIC COSINE M 8 EPSILON 0.5`,
    'FT.ALIASADD live h',
    'FT.SYNUPDATE h g1 haus heim',
    'FT.DICTADD words one two',
    'HSET h:1 t haus n 1',
  ].map((line) => line.replace(/\s+/g, ' '));

  function defined() {
    const server = testServer();
    for (const line of SETUP) expect(server.run(line), line).not.toBeInstanceOf(Error);
    return server;
  }

  test.each(['RDB', 'AOF'])('survive in an %s, and their indexes are filled again', (kind) => {
    const [source, { engine, client, run }] = [defined(), testServer({ replays: false })];
    if (kind === 'RDB') load(engine, save(source.engine), {}, 7);
    else client.write(save(source.engine, new CommandFormat()));
    client.read();
    engine.keyspace.announceLoad();
    for (const name of ['h', 'j']) expect(definitionOf(run, name)).toEqual(definitionOf(source.run, name));
    expect(save(engine, new CommandFormat())).toEqual(save(source.engine, new CommandFormat()));
    expect(run('FT.SEARCH live heim NOCONTENT')).toEqual([1, 'h:1']);
    expect(run('FT.DICTDUMP words')).toEqual(['one', 'two']);
  });

  test('in a damaged file are refused or load, but break nothing', () => {
    const file = save(defined().engine);
    const { engine, run } = testServer({ replays: false });
    for (let at = file.indexOf('h\0') - 4; at < file.indexOf('words'); at += 2) {
      try {
        load(engine, file.with(at, file[at] ^ (1 << (at % 7))) as Buffer, { verifiesChecksum: false });
        engine.keyspace.announceLoad();
      } catch (error) {
        expect(error, `byte ${at}`).toBeInstanceOf(RdbError);
      }
      run('FLUSHALL');
    }
  });

  testWithRecordings("from Redis's dump come out of ours as they went in", () => {
    const [first, second] = [testServer({ replays: false }), testServer({ replays: false })];
    load(first.engine, recordedFile('search.rdb'));
    first.engine.keyspace.announceLoad();
    load(second.engine, save(first.engine));
    second.engine.keyspace.announceLoad();
    for (const name of ['goods-live', 'notes'])
      expect(definitionOf(second.run, name)).toEqual(definitionOf(first.run, name));
  });

  test("follow the commands of Redis's own AOF, which may come twice", () => {
    const { run } = indexed();
    const twice = (line) => expect([run(line), run(line)]).toEqual(['OK', 'OK']);
    for (const line of ['_FT._CREATEIFNX j SCHEMA t TEXT', '_FT._ALIASADDIFNX live j']) twice(line);
    expect(run('FT.SEARCH live fox LIMIT 0 0')).toEqual([2]);
    twice('_FT._ALTERIFNX j SCHEMA ADD t TEXT g TAG');
    expect(run('FT.SEARCH j @g:{red} NOCONTENT')).toEqual([1, 'a:1']);
    expect(run('FT.ALTER j SCHEMA ADD g TAG')).toEqual(refusal('Duplicate field'));
    for (const line of ['_FT._ALIASDELIFX live', '_FT._DROPINDEXIFX j _FORCEKEEPDOCS']) twice(line);
    expect([run('FT._LIST'), run('DBSIZE')]).toEqual([['i'], 2]);
  });

  test('go with a flush of database 0 alone, and can be made only there', () => {
    const { run } = indexed();
    run('SELECT 1');
    expect(run('FT.CREATE other SCHEMA t TEXT')).toEqual(refusal('db != 0'));
    run('FLUSHDB');
    expect(run('FT._LIST')).toEqual(['i']);
    run('SELECT 0');
    run('FLUSHDB');
    expect(run('FT._LIST')).toEqual([]);
  });

  test('cost the write gate nothing once the last is dropped', () => {
    const { engine, run, effects } = indexed();
    effects();
    run('FT.DROPINDEX i DD');
    expect(effects()).toEqual(['MULTI', 'DEL a:1', 'DEL b:1', 'FT.DROPINDEX i', 'EXEC']);
    expect([engine.keyspace.gate.keyChanged.isHeard, engine.heap.claimedBytes]).toEqual([
      false,
      testServer().engine.heap.claimedBytes,
    ]);
  });

  test('of a temporary index end with its keys, once it has not been used for its time', () => {
    const { run, time } = testServer();
    run('FT.CREATE i PREFIX 1 a: TEMPORARY 2 SCHEMA t TEXT');
    for (const use of ['HSET a:1 t fox', 'FT.SEARCH i fox', 'HSET other t fox']) {
      time.advance(1500);
      run(use);
    }
    expect(run('FT._LIST')).toEqual(['i']);
    time.advance(700);
    expect([run('FT._LIST'), run('KEYS *')]).toEqual([[], ['other']]);
  });

  test('of a temporary index end at a move of the clock, even if a scan is under way or a key expires', async () => {
    await using server = await createServer({ listen: false, clock: 'frozen' });
    const fill = "for i = 1, 2000 do redis.call('HSET', i, 't', 'fox') end redis.call('EXPIRE', 1, 5)";
    await server.call('EVAL', fill, 0);
    await server.call('FT.CREATE', 'i', 'TEMPORARY', 10, 'SCHEMA', 't', 'TEXT');
    server.clock.advance(20_000);
    expect([await server.call('FT._LIST'), await server.call('DBSIZE')]).toEqual([[], 0]);
  });
});

describe('a query', () => {
  test('sees the writes of its own transaction or script', () => {
    const { run } = indexed();
    for (const line of ['MULTI', 'HSET a:2 t fox', 'DEL a:1', 'FT.SEARCH i fox NOCONTENT']) run(line);
    expect(run('EXEC').at(-1)).toEqual([2, 'b:1', 'a:2']);
    const script = "redis.call('HSET', 'a:3', 't', 'owl') return redis.call('FT.SEARCH', 'i', 'owl', 'NOCONTENT')";
    expect(run('EVAL', script, 0)).toEqual([1, 'a:3']);
  });

  test('waits for a scan while other clients are served', () => {
    const { client, connect, run, time } = testServer({ replays: false });
    for (let i = 0; i < 1500; i++) run('HSET', `k${i}`, 't', 'fox');
    let timerMs = 0;
    time.timer.nowMs = () => (timerMs += 0.6);
    const other = connect();
    client.deliver(encodeCommand('FT.CREATE i SCHEMA t TEXT'.split(' ')));
    client.deliver(encodeCommand('FT.SEARCH i fox LIMIT 0 0 TIMEOUT 0'.split(' ')));
    other.deliver(encodeCommand(['INFO', 'clients']));
    time.turn();
    time.turn();
    expect(other.read()[0]).toContain('blocked_clients:1');
    time.advance(200);
    expect(client.read()).toEqual(['OK', [1500]]);
  });

  test('leaves out keys and fields that have expired but cannot be deleted yet', () => {
    const { run, time } = indexed();
    for (const line of ['PEXPIRE a:1 10', 'HPEXPIRE b:1 10 FIELDS 1 g', 'CLIENT PAUSE 1000 WRITE']) run(line);
    time.advance(200);
    expect(run('DBSIZE')).toBe(2);
    expect(run('FT.SEARCH i fox')).toEqual([1, 'b:1', ['t', 'fox']]);
    expect([run('FT.SEARCH i @g:{secret}'), run('FT.TAGVALS i g')]).toEqual([[0], []]);
  });

  test('finds a document once the field that kept it out has expired', () => {
    const { run, time } = testServer();
    run('FT.CREATE i SCHEMA n NUMERIC');
    run('HSET k n bad other 1');
    run('HPEXPIRE k 10 FIELDS 1 n');
    time.jump(20);
    expect(run('FT.SEARCH i *')).toEqual([1, 'k', ['other', '1']]);
  });

  test('leaves out evicted keys, and the index counts as used memory', () => {
    const { run } = testServer();
    for (let i = 0; i < 200; i++) run('HSET', `k${i}`, 't', `word${i} fox`);
    const before = Number(infoField(run, 'used_memory'));
    run('FT.CREATE i SCHEMA t TEXT');
    expect(Number(infoField(run, 'used_memory'))).toBeGreaterThan(before + 200 * 80);
    run('CONFIG SET maxmemory-policy allkeys-random maxmemory 1');
    expect(run('FT.SEARCH i fox')).toEqual([0]);
  });

  test("shows, counts and deletes only the keys that its user's patterns allow", () => {
    const { connect, run } = indexed();
    run('ACL SETUSER u on nopass +@all ~a:* %W~b:*');
    run('ACL SETUSER reader on nopass +@all %R~*');
    const [, cursor] = run('FT.AGGREGATE i * LOAD 1 g WITHCURSOR COUNT 1');
    const user = connect().run;
    user('AUTH u any');
    expect(user('FT.SEARCH i * NOCONTENT')).toEqual([1, 'a:1']);
    expect(user('FT.SEARCH i * LIMIT 0 0')).toEqual([1]);
    expect(user('FT.AGGREGATE i * GROUPBY 0 REDUCE TOLIST 1 @g AS all')).toEqual([1, ['all', ['red']]]);
    expect(user('EVAL', "return redis.call('FT.TAGVALS', 'i', 'g')", 0)).toEqual(['red']);
    expect(user('FT.CURSOR', 'READ', 'i', cursor)).toEqual(refusal('Cursor not found'));
    user('AUTH reader any');
    expect(user('FT.DROPINDEX i DD')).toEqual(refusal('NOPERM'));
    expect(user('FT.SEARCH i * LIMIT 0 0')).toEqual([2]);
  });

  test('fails past its limits of time, nesting and expansion', () => {
    const { run, time } = testServer({ config: ['search-max-prefix-expansions 99'] });
    run('FT.CREATE i SCHEMA t TEXT');
    for (let i = 0; i < 100; i++) run('HSET', `k${i}`, 't', `word${i}`);
    expect(run('FT.SEARCH i wor*')).toEqual(refusal('more than 99 words'));
    expect(run('FT.SEARCH i word1* LIMIT 0 0')).toEqual([11]);
    for (const nested of ['('.repeat(50_000), '-'.repeat(50_000), '@t:'.repeat(50_000)])
      expect(run('FT.SEARCH', 'i', `${nested}a`)).toEqual(refusal('nested at most 128 deep'));
    expect(run('FT.AGGREGATE', 'i', '*', 'FILTER', `${'('.repeat(200)}1`)).toEqual(refusal('nested at most'));
    let timerMs = 0;
    time.timer.nowMs = () => (timerMs += 10);
    expect(run('FT.AGGREGATE i * LOAD 1 t TIMEOUT 5')).toEqual(new Error('Timeout limit was reached'));
  });
});
