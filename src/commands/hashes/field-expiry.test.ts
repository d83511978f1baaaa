import { describe, expect, test } from 'vitest';
import { testRecording } from '../../../test/support/recordings.ts';
import { testServer } from '../../../test/support/test-server.ts';

const NOW_MS = Date.UTC(2030, 0, 1);

describe.each([
  ['listpackex', 512],
  ['hashtable', 0],
])('field TTLs in a %s', (encoding, maxEntries) => {
  /** Field a of h has 50 ms left, and b has no TTL. */
  function start() {
    const server = testServer({ config: [`hash-max-listpack-entries ${maxEntries}`] });
    const events: string[] = [];
    server.run('HSET h a 1 b 2');
    server.run('HPEXPIRE h 50 FIELDS 1 a');
    server.effects();
    server.engine.keyspace.gate.keyEvent.listen((_db, _key, _class, event) => void events.push(event));
    return { ...server, events };
  }

  test('conditions choose the fields, and only those are propagated, with an absolute time', () => {
    const { run, effects } = start();
    expect(run('HEXPIRE h 10 GT FIELDS 3 a b c')).toEqual([1, 0, -2]);
    expect(effects()).toEqual([`HPEXPIREAT h ${NOW_MS + 10_000} GT FIELDS 1 a`]);
    expect(run('HTTL h FIELDS 3 a b c')).toEqual([10, -1, -2]);
    expect(run('HEXPIRE h 20 LT FIELDS 2 a b')).toEqual([0, 1]);
    expect(run('HPERSIST h FIELDS 3 a a c')).toEqual([1, -1, -2]);
    expect(run('OBJECT ENCODING h')).toBe(encoding);
  });

  test('a time in the past deletes at once', () => {
    const { run, effects, events } = start();
    expect(run('HEXPIREAT h 0 FIELDS 2 a b')).toEqual([2, 2]);
    expect(effects()).toEqual(['MULTI', 'HDEL h a', 'HDEL h b', 'EXEC']);
    expect(events).toEqual(['hdel', 'del']);
  });

  test('HSET clears a TTL, and increments keep it, on a replica too', () => {
    const { run, effects } = start();
    run('HINCRBYFLOAT h a 0.5');
    expect(effects()).toEqual(['MULTI', 'HSET h a 1.5', `HPEXPIREAT h ${NOW_MS + 50} FIELDS 1 a`, 'EXEC']);
    expect(run('HPTTL h FIELDS 1 a')).toEqual([50]);
    run('HSET h a 1');
    expect(run('HPTTL h FIELDS 1 a')).toEqual([-1]);
  });

  test('a read deletes the expired field, fails a WATCH, and is not propagated itself', () => {
    const { run, time, effects, events } = start();
    run('WATCH h');
    time.jump(51);
    expect([run('HGETALL h'), run('HLEN h'), run('HGET h a'), run('HLEN h')]).toEqual([['b', '2'], 2, null, 1]);
    expect([effects(), events]).toEqual([['HDEL h a'], ['hexpired']]);
    run('MULTI');
    expect(run('EXEC')).toBeNull();
  });

  test.each([
    ['HEXPIRE h 100 FIELDS 1 a', [-2]],
    ['HPERSIST h FIELDS 1 a', [-2]],
    ['HINCRBY h a 5', 5],
    ['HSETNX h a x', 1],
    ['HGETEX h PERSIST FIELDS 1 a', [null]],
    ['HSETEX h FXX FIELDS 1 a x', 0],
    ['HRANDFIELD h', null],
  ])('%s does not revive an expired last field', (line, reply) => {
    const { run, time } = start();
    run('HDEL h b');
    time.jump(51);
    expect(run(line)).toEqual(reply);
  });

  test('a replica hides an expired field but keeps it', () => {
    const { run, time, engine, effects } = start();
    engine.keyspace.gate.expiryRules.push(() => 'hide');
    time.advance(1000);
    expect([run('HMGET h a b'), run('HEXISTS h a'), run('HLEN h')]).toEqual([[null, '2'], 0, 2]);
    expect(effects()).toEqual([]);
  });

  test('HRANDFIELD ends when fewer fields are alive than it is asked for', () => {
    const { run, time } = start();
    run('DEBUG SET-ACTIVE-EXPIRE 0');
    time.advance(1000);
    expect(run('HRANDFIELD h 2')).toEqual(['b']);
  });

  test('INFO stops counting a hash when its last field with a TTL is deleted', () => {
    const { run } = start();
    expect(run('INFO keyspace')).toContain('subexpiry=1');
    run('HDEL h a');
    expect(run('INFO keyspace')).toContain('subexpiry=0');
  });

  test('active expiry waits while it is switched off, and does not count as using the key', () => {
    const { run, time, effects } = start();
    run('DEBUG SET-ACTIVE-EXPIRE 0');
    time.advance(5000);
    expect(effects()).toEqual([]);
    run('DEBUG SET-ACTIVE-EXPIRE 1');
    time.advance(200);
    expect(effects()).toEqual(['HDEL h a']);
    expect(run('OBJECT IDLETIME h')).toBe(5);
  });

  test.each([
    [['RENAME h g'], ['HDEL g a']],
    [['COPY h g', 'DEL h'], ['HDEL g a']],
    [['MOVE h 1'], ['HDEL h a']],
    [['SWAPDB 0 1'], ['HDEL h a']],
    [['HSET g x 1', 'RENAME h g'], ['HDEL g a']],
    [['HSET g a 1', 'RENAME g h'], []],
    [['SET h x'], []],
    [['PEXPIRE h 10'], ['DEL h']],
    [['FLUSHALL'], []],
  ])('active expiry follows %j', (lines, expected) => {
    const { run, time, effects, engine } = start();
    for (const line of lines) run(line);
    effects();
    time.advance(200);
    expect(effects()).toEqual(expected);
    expect(engine.keyspace.databases.filter(({ keys }) => keys.fieldTtls.size > 0)).toEqual([]);
  });

  test('HGETDEL and HGETEX reply with the values, and propagate older commands', () => {
    const { run, effects } = start();
    expect(run('HGETEX h PERSIST FIELDS 3 a b c')).toEqual(['1', '2', null]);
    expect(run('HGETEX h EX 5 FIELDS 1 b')).toEqual(['2']);
    expect(run('HGETEX h PXAT 1 FIELDS 1 b')).toEqual(['2']);
    expect(run('HGETDEL h FIELDS 2 a a')).toEqual(['1', null]);
    expect(effects()).toEqual([
      'HPERSIST h FIELDS 1 a',
      `HPEXPIREAT h ${NOW_MS + 5000} FIELDS 1 b`,
      'HDEL h b',
      'HDEL h a a',
    ]);
    expect(run('EXISTS h')).toBe(0);
  });

  test('HSETEX sets all of its fields or none', () => {
    const { run } = start();
    expect([run('HSETEX h FNX FIELDS 2 c 3 a 9'), run('HSETEX g FXX FIELDS 1 a 9')]).toEqual([0, 0]);
    expect([run('HSETEX h FXX KEEPTTL FIELDS 2 a 7 b 8'), run('HSETEX h PX 70 FNX FIELDS 1 c 9')]).toEqual([1, 1]);
    expect(run('HPTTL h FIELDS 3 a b c')).toEqual([50, -1, 70]);
    expect(run('HMGET h a b c')).toEqual(['7', '8', '9']);
    expect([run('HSETEX g EXAT 1 FIELDS 1 a 1'), run('EXISTS g')]).toEqual([1, 0]);
  });
});

test('a big hash expires in batches, until its key is gone', () => {
  const { run, time, engine } = testServer();
  const fields = Array.from({ length: 3000 }, (_, i) => `f${i}`);
  run('HSETEX', 'h', 'PX', 10, 'FIELDS', fields.length, ...fields.flatMap((field) => [field, 'v']));
  let batches = 0;
  engine.keyspace.gate.keyChanged.listen(() => batches++);
  time.advance(200);
  expect([run('DBSIZE'), engine.keyspace.gate.stats.expiredFields]).toEqual([0, 3000]);
  expect(batches).toBeGreaterThan(10);
});

test.each([
  ['HEXPIRE h -1 FIELDS 1 a', 'ERR invalid expire time, must be >= 0'],
  ['HPEXPIREAT h 70368744177664 FIELDS 1 a', "ERR invalid expire time in 'hpexpireat' command"],
  ['HGETEX h PX 5 FIELDS', "ERR wrong number of arguments for 'hgetex' command"],
  ['HSETEX h FXX PX 5 FIELDS', "ERR wrong number of arguments for 'hsetex' command"],
  ['HSETEX h FXX PX 5 FIELDS 1', 'ERR wrong number of arguments'],
  ['HTTL h FIELDS 2 a', 'ERR The `numfields` parameter must match the number of arguments'],
  ['HSETEX h EX 1 KEEPTTL FIELDS 1 a 1', 'ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified'],
])('%s is refused', (line, error) => {
  expect(testServer().raw(line)).toBe(`-${error}\r\n`);
});

testRecording('core', { only: /^(hsetex|hgetex|hgetdel|hash-arguments|random-hashes)/ });

test('options may follow the fields', () => {
  const { run } = testServer();
  expect(run('HSETEX h FIELDS 2 a 1 EX 2 EX 100 FNX')).toBe(1);
  expect([run('HGETEX h FIELDS 1 EX PERSIST'), run('HEXPIRE h 50 FIELDS 2 a EX NX')]).toEqual([['2'], [0, 1]]);
  expect([run('HGETALL h').length, run('HTTL h FIELDS 2 a EX')]).toEqual([4, [100, 50]]);
});

test.each([
  ['HPEXPIREAT h 9223372036854775807 FIELDS 1 a', "invalid expire time in 'hpexpireat' command"],
  ['HEXPIRE h 9 NX FIELDS 1 a XX', 'Multiple condition flags specified'],
  ['HEXPIRE h 9 FIELDS 1 a FIELDS 1 b', 'FIELDS keyword specified multiple times'],
  ['HEXPIRE h 9 FIELDS 1 a b', 'unknown argument: b'],
  ['HEXPIRE h 9 NX NX NX', 'missing FIELDS argument'],
  ['HSETEX h FIELDS 2 a 1', 'wrong number of arguments'],
  ['HGETEX h FIELDS 1 a EX', 'missing expire time'],
])('%s is refused: %s', (line, message) => {
  expect(testServer().run(line)).toMatchObject({ message: `ERR ${message}` });
});

test("HSETEX takes Valkey's conditions on the key", () => {
  const { run } = testServer();
  const replies = ['XX', 'NX', 'NX', 'XX'].map((condition, at) => run(`HSETEX h ${condition} FIELDS 1 f${at} v`));
  expect([replies, run('HKEYS h')]).toEqual([
    [0, 1, 0, 1],
    ['f1', 'f3'],
  ]);
});
