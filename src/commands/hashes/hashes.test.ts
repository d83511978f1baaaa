import { describe, expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

describe.each([
  ['listpack', 512],
  ['hash table', 0],
])('a hash in a %s', (_name, maxEntries) => {
  const start = () => testServer({ config: [`hash-max-listpack-entries ${maxEntries}`] });

  test('sets, reads and removes fields, and ends with its last one', () => {
    const { run } = start();
    expect(run('HSET h a 1 b two a 007')).toBe(2);
    expect(run('HSETNX h a x')).toBe(0);
    expect(run('HMGET h a b c')).toEqual(['007', 'two', null]);
    expect([run('HLEN h'), run('HSTRLEN h b'), run('HEXISTS h c')]).toEqual([2, 3, 0]);
    expect(run('HGETALL h')).toEqual(['a', '007', 'b', 'two']);
    expect(run('HDEL h a b c')).toBe(2);
    expect(run('EXISTS h')).toBe(0);
  });

  test('counters are exact to 64 bits and refuse to overflow', () => {
    const { run, raw } = start();
    run('HSET h n 9007199254740992');
    expect(raw('HINCRBY h n 1')).toBe(':9007199254740993\r\n');
    expect(raw('HINCRBY h n 9223372036854775807')).toBe('-ERR increment or decrement would overflow\r\n');
    expect(run('HGET h n')).toBe('9007199254740993');
  });

  test('HINCRBYFLOAT adds as a long double does, and propagates the result', () => {
    const { run, effects } = start();
    run('HINCRBYFLOAT h x 0.1');
    expect(run('HINCRBYFLOAT h x 0.2')).toBe('0.3');
    expect(effects()).toEqual(['HSET h x 0.1', 'HSET h x 0.3']);
  });

  test('a refused write creates no key', () => {
    const { run, raw } = start();
    expect(raw('HINCRBYFLOAT h x inf')).toBe('-ERR value is NaN or Infinity\r\n');
    expect(raw('HSET h a 1 b')).toBe("-ERR wrong number of arguments for 'hset' command\r\n");
    expect(run('EXISTS h')).toBe(0);
  });

  test('HSCAN finds every field, with or without values', () => {
    const { run } = start();
    for (let i = 0; i < 200; i++) run(`HSET h f${i} v`);
    const seen = new Set();
    let cursor = '0';
    do {
      const [next, fields] = run(`HSCAN h ${cursor} NOVALUES`) as [string, string[]];
      for (const field of fields) seen.add(field);
      cursor = next;
    } while (cursor !== '0');
    expect(seen.size).toBe(200);
    expect(run('HSCAN h 0 MATCH f77 COUNT 1000')).toEqual(['0', ['f77', 'v']]);
  });

  test('HRANDFIELD repeats only for a negative count, and refuses one that no reply can hold', () => {
    const { run, raw } = start();
    for (let i = 0; i < 20; i++) run(`HSET h f${i} f${i}`);
    expect(new Set(run('HRANDFIELD h 15') as string[]).size).toBe(15);
    expect(run('HRANDFIELD h -50')).toHaveLength(50);
    const [field, value] = run('HRANDFIELD h 1 WITHVALUES') as string[];
    expect(value).toBe(field);
    expect(raw('HRANDFIELD h -9223372036854775807')).toBe('-ERR value is out of range\r\n');
  });
});

test('a hash leaves its listpack just past either limit, for good', () => {
  const { run } = testServer({ config: ['hash-max-ziplist-entries 2'] });
  run('HSET many a 1 b 2');
  run('HSET', 'long', 'a', 'x'.repeat(64));
  expect([run('OBJECT ENCODING many'), run('OBJECT ENCODING long')]).toEqual(['listpack', 'listpack']);
  run('HINCRBY many c 1');
  run('HDEL many a b');
  run('HSET', 'long', 'x'.repeat(65), 'v');
  expect([run('OBJECT ENCODING many'), run('OBJECT ENCODING long')]).toEqual(['hashtable', 'hashtable']);
});

test("options after HSETEX's fields count towards the choice of encoding, as in Redis", () => {
  const { run } = testServer({ config: ['hash-max-listpack-entries 3'] });
  run('HSETEX before EX 100 FIELDS 3 a 1 b 2 c 3');
  run('HSETEX after FIELDS 3 a 1 b 2 c 3 EX 100');
  expect([run('OBJECT ENCODING before'), run('OBJECT ENCODING after')]).toEqual(['listpackex', 'hashtable']);
  run('CONFIG SET hash-max-listpack-value 6');
  run('HSETEX long FIELDS 1 a 1 KEEPTTL');
  expect(run('OBJECT ENCODING long')).toBe('hashtable');
});
