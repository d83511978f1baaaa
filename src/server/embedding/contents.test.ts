import { expect, test } from 'vitest';
import { createServer } from '../create-server.ts';

async function serverAfter(...lines) {
  const server = await createServer({ listen: false, clock: 'frozen' });
  for (const line of lines) await server.call(...line.split(' '));
  return server;
}

test('the contents are every key with its type, value and TTL, by database and name', async () => {
  await using server = await serverAfter(
    'ZADD ranks 2 a 1 b',
    'SET name Zoë EX 60',
    'SADD tags b c a',
    'RPUSH jobs b a',
    'HSET user z 1 __proto__ 2',
    'XADD log 1-1 field value',
    'SELECT 3',
    'INCR count',
  );
  const ranks = [
    { member: 'b', score: 1 },
    { member: 'a', score: 2 },
  ];
  expect(server.contents()).toStrictEqual([
    { db: 0, key: 'jobs', type: 'list', value: ['b', 'a'], ttl: null },
    { db: 0, key: 'log', type: 'stream', value: [{ id: '1-1', fields: ['field', 'value'] }], ttl: null },
    { db: 0, key: 'name', type: 'string', value: 'Zoë', ttl: 60 },
    { db: 0, key: 'ranks', type: 'zset', value: ranks, ttl: null },
    { db: 0, key: 'tags', type: 'set', value: ['a', 'b', 'c'], ttl: null },
    { db: 0, key: 'user', type: 'hash', value: { ['__proto__']: '2', z: '1' }, ttl: null },
    { db: 3, key: 'count', type: 'string', value: '1', ttl: null },
  ]);
});

test('expired keys and fields are left out, even where nothing has deleted them yet', async () => {
  await using server = await serverAfter('SET gone 1 EX 1', 'HSET user a 1 b 2', 'HEXPIRE user 1 FIELDS 1 a');
  await server.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
  server.clock.advance(2000);
  expect(server.contents().map(({ key, value }) => [key, value])).toEqual([['user', { b: '2' }]]);
});

test('reading them uses no key, and leaves time running', async () => {
  await using server = await serverAfter('SET key 1 EX 60');
  server.clock.advance(10_000);
  expect(server.contents()[0].ttl).toBe(50);
  server.clock.advance(10_000);
  expect(await server.call('TTL', 'key')).toBe(40);
  expect(await server.call('OBJECT', 'IDLETIME', 'key')).toBeGreaterThanOrEqual(19);
});

test('bytes that are not UTF-8 stay apart', async () => {
  await using server = await serverAfter();
  await server.call('HSET', 'bytes', Uint8Array.of(0xfe), Uint8Array.of(0x61, 0x5c, 0xff), Uint8Array.of(0xff), '\\');
  expect(server.contents()[0].value).toEqual({ '\\xfe': 'a\\x5c\\xff', '\\xff': '\\' });
});

test('a closed server has none to give', async () => {
  const server = await serverAfter();
  await server.close();
  expect(() => server.contents()).toThrow(expect.objectContaining({ code: 'RESPITE_CLOSED' }));
});
