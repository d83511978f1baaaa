import { expect, test } from 'vitest';
import { infoField, testServer } from '../../../test/support/test-server.ts';

const VALUE = 'v'.repeat(1000);
const OOM = new Error("OOM command not allowed when used memory > 'maxmemory'.");
const POLICIES = ['lru', 'lfu', 'random'].flatMap((order) => [`allkeys-${order}`, `volatile-${order}`]);

function cache(policy: string, ...config: string[]) {
  const server = testServer({ config: [`maxmemory-policy ${policy}`, ...config] });
  const names = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
  return {
    ...server,
    fill(prefix, count, ...options) {
      for (const name of names(prefix, count)) server.run('SET', name, VALUE, ...options);
    },
    read: (prefix, count) => server.run('MGET', ...names(prefix, count)),
    left: (prefix) => server.run(`KEYS ${prefix}*`).length,
    lowerLimitBy(bytes) {
      server.time.advance(2000);
      server.run(`CONFIG SET maxmemory ${server.engine.memory.read().usedBytes - bytes}`);
    },
  };
}

test.each([...POLICIES, 'volatile-ttl'])('%s holds the limit over several databases', (policy) => {
  const { engine, run, fill } = cache(policy, 'maxmemory 300kb');
  for (const db of [0, 3]) {
    run(`SELECT ${db}`);
    fill('k', 500, 'EX', 1000);
  }
  run('PING');
  expect(engine.memory.read().usedBytes).toBeLessThanOrEqual(300 * 1024);
  const kept = engine.keyspace.databases.reduce((sum, db) => sum + db.keys.size, 0);
  expect(kept).toBeGreaterThan(270);
  expect(Number(infoField(run, 'evicted_keys'))).toBe(1000 - kept);
});

test.each(['volatile-lru', 'volatile-lfu', 'volatile-random', 'volatile-ttl', 'noeviction'])(
  '%s keeps keys without a TTL, and then refuses writes but not reads or deletes',
  (policy) => {
    const { run, fill } = cache(policy);
    fill('kept', 50);
    fill('timed', 50, 'EX', 1000);
    run('CONFIG SET maxmemory 1');
    expect(run('DBSIZE')).toBe(policy === 'noeviction' ? 100 : 50);
    expect([run('SET a b'), run('GET kept0'), run('DEL kept0')]).toEqual([OOM, VALUE, 1]);
  },
);

test('LRU evicts the keys that have been idle longest', () => {
  const { time, fill, read, left, lowerLimitBy } = cache('allkeys-lru');
  fill('hot', 200);
  fill('cold', 200);
  time.advance(5000);
  read('hot', 200);
  lowerLimitBy(100_000);
  expect([left('hot'), left('cold') < 110]).toEqual([200, true]);
});

test('a key that is used while it waits in the pool is spared', () => {
  const { time, run, fill, read, left, lowerLimitBy } = cache('allkeys-lru', 'maxmemory-samples 64');
  fill('old', 10);
  time.advance(5000);
  fill('new', 30);
  lowerLimitBy(1);
  const spared = left('old');
  run('CONFIG SET maxmemory 0');
  time.advance(5000);
  read('old', 10);
  lowerLimitBy(5000);
  expect([left('old'), left('new') < 30]).toEqual([spared, true]);
});

test('LFU keeps often used keys through a scan', () => {
  const { fill, read, left } = cache('allkeys-lfu', 'maxmemory 600kb');
  fill('hot', 100);
  for (let round = 0; round < 5; round++) read('hot', 100);
  fill('scan', 2000);
  expect(left('hot')).toBe(100);
});

test('volatile-ttl evicts the keys that expire first', () => {
  const { fill, left, lowerLimitBy } = cache('volatile-ttl');
  fill('late', 200, 'EX', 9000);
  fill('soon', 200, 'EX', 100);
  lowerLimitBy(100_000);
  expect([left('late'), left('soon') < 110]).toEqual([200, true]);
});

test('the frequency starts at 5, grows by the log factor and decays with idle minutes', () => {
  const { run, time } = cache('allkeys-lfu', 'lfu-log-factor 0', 'lfu-decay-time 2');
  run('SET k v');
  expect(run('OBJECT FREQ k')).toBe(5);
  for (let i = 0; i < 300; i++) run('GET k');
  expect(run('OBJECT FREQ k')).toBe(255);
  time.jump(20 * 60_000);
  time.advance(100);
  run('CLIENT NO-TOUCH ON');
  run('GET k');
  expect(run('OBJECT FREQ k')).toBe(245);
  expect(run('OBJECT IDLETIME k').message).toMatch(/^ERR An LFU maxmemory policy is selected/);

  run('CLIENT NO-TOUCH OFF');
  run('CONFIG SET lfu-log-factor 10');
  for (let i = 0; i < 1000; i++) run('INCR n');
  expect(Math.abs(run('OBJECT FREQ n') - 19)).toBeLessThan(6);
});

test.each([
  ['no', 'DEL'],
  ['yes', 'UNLINK'],
])('with lazyfree-lazy-eviction %s an eviction is a %s, an event and a change to watchers', (isLazy, deletion) => {
  const { run, connect, effects } = cache('allkeys-lru', `lazyfree-lazy-eviction ${isLazy}`);
  const [subscriber, watcher] = [connect(), connect()];
  run('CONFIG SET notify-keyspace-events Ee');
  subscriber.run('SUBSCRIBE __keyevent@0__:evicted');
  run('SET k v');
  watcher.run('WATCH k');
  run('CONFIG SET maxmemory 1');
  expect(effects()).toEqual(['SET k v', `${deletion} k`]);
  expect(subscriber.read()).toEqual([['message', '__keyevent@0__:evicted', 'k']]);
  expect([watcher.run('MULTI'), watcher.run('EXEC')]).toEqual(['OK', null]);
});

test('EXEC is refused whole if it holds a write that needs memory', () => {
  const { run, connect } = cache('noeviction');
  const reader = connect();
  for (const line of ['MULTI', 'SET a 1']) run(line);
  connect().run('CONFIG SET maxmemory 1');
  expect(run('EXEC').message).toMatch(/^EXECABORT Transaction discarded because of: OOM/);
  expect(['MULTI', 'GET a', 'EXEC'].map((line) => reader.run(line))).toEqual(['OK', 'QUEUED', [null]]);
});

test('a script is judged by the memory at its start, and may finish once it has written', () => {
  const { run } = cache('noeviction', 'maxmemory 100kb');
  expect(run('EVAL', "redis.call('setrange', 'big', 200000, 'x') return redis.call('incr', 'n')", 0)).toBe(1);
  expect(run('EVAL', "return redis.call('incr', 'n')", 0).message).toMatch(/^OOM/);
  expect(run('EVAL', '#!lua\nreturn 1', 0).message).toMatch(/^OOM/);
  expect(run('EVAL', "#!lua flags=allow-oom\nreturn redis.call('incr', 'n')", 0)).toBe(2);
  expect(run('EVAL', "redis.call('del', 'n') return redis.call('incr', 'n')", 0)).toBe(1);
});

test('nothing is evicted during a pause or under a veto', () => {
  const { engine, run, fill } = cache('allkeys-random');
  let isReplica = false;
  engine.memory.evictionVetoes.add(() => isReplica);
  fill('k', 10);
  run('CLIENT PAUSE 10000 WRITE');
  run('CONFIG SET maxmemory 1');
  expect(run('DBSIZE')).toBe(10);
  isReplica = true;
  run('CLIENT UNPAUSE');
  expect([run('SET a b'), run('DBSIZE')]).toEqual(['OK', 11]);
  isReplica = false;
  expect(run('DBSIZE')).toBe(0);
});

test('only counted buffers cause evictions', () => {
  const { engine, run, fill } = cache('allkeys-random', 'maxmemory 1mb');
  fill('k', 10);
  engine.memory.uncountedBuffers.push(() => 5_000_000);
  expect([infoField(run, 'mem_not_counted_for_evict'), run('DBSIZE')]).toEqual(['5000000', 10]);
  engine.memory.countedBuffers.push(() => 5_000_000);
  expect(run('DBSIZE')).toBe(0);
});

test('memory that waits to be freed goes before any key does', () => {
  const { client, run, fill, left } = cache('allkeys-lru');
  fill('k', 20);
  run('SADD', 'big', ...Array.from({ length: 20_000 }, (_, i) => `m${i}`));
  client.write('UNLINK big\r\nCONFIG SET maxmemory 200kb\r\nSET a b\r\n');
  expect([client.read(), left('k')]).toEqual([[1, 'OK', 'OK'], 20]);
});

test('a lowered limit is worked off in the background, while writes go on', () => {
  const { engine, client, time, run, fill } = cache('allkeys-lru');
  fill('k', 2000);
  engine.keyspace.gate.keyDropped.listen(() => time.jump(1));
  client.write('CONFIG SET maxmemory 100kb\r\nSET a b\r\nDBSIZE\r\n');
  const [, written, sizeMeanwhile] = client.read();
  time.advance(10);
  expect([written, sizeMeanwhile > 1900, run('DBSIZE') < 100]).toEqual(['OK', true, true]);
  expect(Number(infoField(run, 'total_eviction_exceeded_time'))).toBeGreaterThan(1000);
});

test('an eviction before a command does not use up its CLIENT CACHING', () => {
  const { engine, run } = cache('volatile-lru', 'maxmemory 1mb');
  for (const line of ['SET k v', 'SET timed v EX 100', 'CLIENT TRACKING ON OPTIN', 'CLIENT CACHING YES']) run(line);
  engine.memory.countedBuffers.push(() => 5_000_000);
  run('GET k');
  expect([infoField(run, 'evicted_keys'), infoField(run, 'tracking_total_keys')]).toEqual(['1', '1']);
});

test('a candidate that was deleted, flushed or swapped away while it waited is passed over', () => {
  const { run, time, fill, left, lowerLimitBy } = cache('allkeys-lru');
  for (const change of ['DEL old0 old1 old2 old3 old4', 'FLUSHDB', 'SWAPDB 0 1']) {
    fill('old', 10);
    lowerLimitBy(1);
    run('CONFIG SET maxmemory 0');
    run(change);
    time.advance(5000);
    fill('new', 10);
    lowerLimitBy(1);
    run('CONFIG SET maxmemory 1');
    expect([left('old'), left('new')]).toEqual([0, 0]);
    run('CONFIG SET maxmemory 0');
  }
});

test('a write is allowed once memory is within the limit, though nothing more can be evicted', () => {
  const { engine, run } = cache('volatile-lru', 'maxmemory 100mb');
  run('SET', 'timed', 'v'.repeat(200), 'EX', 100);
  const roomBytes = () => 100 * 2 ** 20 - engine.keyspace.gate.store.arena.usedBytes - engine.connections.clientBytes;
  let bufferBytes: number;
  engine.memory.countedBuffers.push(() => (bufferBytes ??= roomBytes() + 100));
  expect([run('SET a b'), run('EXISTS timed')]).toEqual(['OK', 0]);
});

test('under LRM, reading a key does not save it, and writing does', () => {
  const { run, time } = testServer({ config: ['maxmemory-policy allkeys-lrm', 'maxmemory-samples 64'] });
  for (const key of ['written', 'read']) run('SET', key, 'x'.repeat(100_000));
  time.advance(5000);
  run('SETRANGE written 0 y');
  time.advance(2000);
  for (const line of ['STRLEN read', 'SET read y NX']) run(line);
  expect([run('OBJECT IDLETIME read'), run('OBJECT IDLETIME written')]).toEqual([7, 2]);
  run('CONFIG', 'SET', 'maxmemory', Number(infoField(run, 'used_memory')) - 50_000);
  expect(run('KEYS *')).toEqual(['written']);
});

test.each(['maxmemory 3mb maxmemory-policy allkeys-lru', 'maxmemory-clients 3mb'])(
  'under %s, the empty buffers that a huge value has left cost no key and no client',
  (settings) => {
    const { run, connect } = testServer();
    const other = connect();
    other.run('ECHO', 'x'.repeat(4_000_000));
    for (const line of ['SET k v', `CONFIG SET ${settings}`, 'PING']) run(line);
    expect(other.run('GET k')).toBe('v');
  },
);
