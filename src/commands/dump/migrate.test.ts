import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scriptedTarget } from '../../../test/support/scripted-target.ts';
import { infoField, testServer } from '../../../test/support/test-server.ts';

const TARGET = '127.0.0.1 7001';

/** A source with three keys. `answer` may override what the target, a whole server, replies to a command. */
function setUp(answer = (_words, reply) => reply(), targetConfig = []) {
  const target = testServer({ config: targetConfig });
  const peer = scriptedTarget((words) => answer(words, () => target.raw(...words)));
  const source = testServer({ dialer: peer.dialer });
  source.run('MSET a 1 b 2 c 3');
  source.effects();
  const finish = async (elapsedMs = 0) => {
    source.time.advance(elapsedMs);
    for (let turn = 0; turn < 4; turn++) {
      await nextTurn();
      source.time.settle();
    }
    return source.client.read()[0];
  };
  return { source, target, peer, finish, migrate: (rest) => source.run(`MIGRATE ${TARGET} ${rest}`) };
}

const refusal = (text) => new Error(`ERR Target instance replied with error: ${text}`);
const isRestoreOf = (key, words) => words[0] === 'RESTORE' && words[1] === key;

test('a key moves with its TTL to the chosen database, and is propagated as DEL', () => {
  const { source, target, migrate } = setUp();
  source.run('PEXPIRE a 5000');
  source.effects();
  expect(migrate('a 3 100')).toBe('OK');
  target.run('SELECT 3');
  expect([target.run('GET a'), target.run('PTTL a'), source.run('EXISTS a')]).toEqual(['1', 5000, 0]);
  expect(source.effects()).toEqual(['DEL a']);
});

test('a value of many pieces arrives whole', () => {
  const { source, target, migrate } = setUp();
  source.run('CONFIG SET rdbcompression no');
  source.run('RPUSH', 'list', 'x'.repeat(300_000), '\xff\r\n');
  const digest = source.run('DEBUG DIGEST-VALUE list');
  expect(migrate('list 0 100')).toBe('OK');
  expect(target.run('DEBUG DIGEST-VALUE list')).toEqual(digest);
});

test('COPY keeps the key, and only REPLACE overwrites', () => {
  const { source, target, migrate } = setUp();
  target.run('SET a old');
  expect(migrate('a 0 100 COPY')).toEqual(refusal('BUSYKEY Target key name already exists.'));
  expect(migrate('a 0 100 copy replace')).toBe('OK');
  expect([source.run('GET a'), target.run('GET a'), source.effects()]).toEqual(['1', '1', []]);
});

test('KEYS skips missing keys, and keeps those that the target refuses', () => {
  const { source, target, migrate, peer } = setUp();
  expect(migrate('"" 0 100 KEYS x y')).toBe('NOKEY');
  expect(peer.links).toHaveLength(0);
  target.run('SET b old');
  expect(migrate('"" 0 100 KEYS a x b c')).toEqual(refusal('BUSYKEY Target key name already exists.'));
  expect([source.run('KEYS *'), target.run('MGET a b c')]).toEqual([['b'], ['1', 'old', '3']]);
  expect(source.effects()).toEqual(['DEL a c']);
});

test('no key is sent after a refused SELECT or AUTH', () => {
  const { source, target, migrate } = setUp();
  expect(migrate('a 99 100')).toEqual(refusal('ERR DB index is out of range'));
  expect(String(migrate('a 0 100 AUTH2 nobody word'))).toMatch(/WRONGPASS/);
  expect([source.run('DBSIZE'), target.run('DBSIZE')]).toEqual([3, 0]);
});

test('AUTH and AUTH2 log in, and the slow log shows neither', () => {
  const { source, migrate } = setUp(undefined, ['requirepass keys']);
  source.run('CONFIG SET slowlog-log-slower-than 0');
  expect(migrate('a 0 100 AUTH keys')).toBe('OK');
  expect(migrate('"" 0 100 AUTH2 default keys KEYS b')).toBe('OK');
  expect(source.run('SLOWLOG GET 2').map((entry) => entry[3].slice(6).join(' '))).toEqual([
    'AUTH2 (redacted) (redacted) KEYS b',
    'AUTH (redacted)',
  ]);
});

test.each([
  ['a 0 100 AUTH', 'ERR syntax error'],
  ['a 0 100 AUTH2 user', 'ERR syntax error'],
  ['a 0 100 MOVE', 'ERR syntax error'],
  ['a 0 soon', 'ERR value is not an integer or out of range'],
  ['a 0 100 KEYS b', 'ERR When using MIGRATE KEYS option, the key argument must be set to the empty string'],
])('%s is refused', (rest, error) => {
  expect(setUp().migrate(rest)).toEqual(new Error(error));
});

test.each(['"" 7001', '127.0.0.1 port', '127.0.0.1 70000'])('the address %s is not dialled', (address) => {
  const { source, peer } = setUp();
  expect(source.run(`MIGRATE ${address} a 0 100`)).toEqual(
    new Error('IOERR error or timeout connecting to the client'),
  );
  expect(peer.links).toHaveLength(0);
});

test('a write made meanwhile waits, and is not deleted with the key', async () => {
  const { source, peer, migrate, finish } = setUp((words, reply) => (isRestoreOf('a', words) ? '' : reply()));
  const writer = source.connect();
  expect([migrate('a 0 100'), writer.run('SET a new')]).toEqual([undefined, undefined]);
  peer.links[0].data(Buffer.from('+OK\r\n'));
  expect([await finish(), writer.read(), source.run('GET a')]).toEqual(['OK', ['OK'], 'new']);
  expect(source.effects()).toEqual(['DEL a', 'SET a new']);
});

test.each([
  ['stalls', () => {}, 100],
  ['dies', (link) => link.closed('reset'), 0],
  ['stops speaking RESP', (link) => link.data(Buffer.from('HTTP/1.1 400\r\n')), 0],
])('when the target %s midway, only the keys it answered for are deleted', async (_, fail, elapsedMs) => {
  const answersFirstKey = (words, reply) => (words[0] === 'SELECT' || isRestoreOf('a', words) ? reply() : '');
  const { source, peer, migrate, finish } = setUp(answersFirstKey);
  migrate('"" 0 100 KEYS a b c');
  fail(peer.links[0]);
  expect(await finish(elapsedMs)).toEqual(new Error('IOERR error or timeout reading to target instance'));
  expect([source.run('MGET a b c'), source.effects()]).toEqual([[null, '2', '3'], ['DEL a']]);
  expect(infoField(source.run, 'migrate_cached_sockets')).toBe('0');
});

test('a connection that breaks before any answer is tried once more', async () => {
  const { peer, migrate, finish } = setUp((_words, reply) => (peer.links.length === 1 ? '' : reply()));
  migrate('a 0 100');
  peer.links[0].closed('reset');
  expect(await finish()).toBe('OK');
});

test('a connection is reused, until it has been idle for ten seconds or has spoken out of turn', () => {
  const { source, peer, migrate } = setUp();
  const cached = () => infoField(source.run, 'migrate_cached_sockets');
  expect([migrate('a 0 100'), migrate('b 0 100'), peer.links.length, cached()]).toEqual(['OK', 'OK', 1, '1']);
  source.time.advance(12_000);
  expect([cached(), migrate('c 0 100'), cached()]).toEqual(['0', 'OK', '1']);
  peer.links[1].data(Buffer.from('+OK\r\n'));
  expect(cached()).toBe('0');
});

test('it runs inside a transaction and a script', async () => {
  const { source, peer, finish } = setUp((words, reply) => (words[0] === 'RESTORE' ? '' : reply()));
  for (const line of ['MULTI', `MIGRATE ${TARGET} a 0 100`, 'INCR a', 'EXEC']) source.run(line);
  peer.links[0].data(Buffer.from('+OK\r\n'));
  expect(await finish()).toEqual(['OK', 1]);
  source.run('EVAL', "return redis.call('MIGRATE', '127.0.0.1', 7001, KEYS[1], 0, 100)", 1, 'b');
  peer.links[0].data(Buffer.from('+OK\r\n'));
  expect(await finish()).toBe('OK');
  expect(source.effects()).toEqual(['MULTI', 'DEL a', 'INCR a', 'EXEC', 'DEL b']);
});
