import { once } from 'node:events';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { scratchDirectory } from '../../../test/support/scratch-directory.ts';
import { sampleData } from '../../../test/support/snapshots.ts';
import { createServer } from '../../index.ts';

afterEach(() => void vi.useRealTimers());

async function start(options = {}, clientOptions = {}) {
  const server = await createServer({ listen: false, ...options });
  const redis = new Redis({ ...server.ioredisOptions, ...clientOptions }).on('error', () => {});
  onTestFinished(() => {
    redis.disconnect();
    return server.close();
  });
  return { server, redis };
}

async function blocked(server) {
  while (!(await server.call('INFO', 'clients')).includes('blocked_clients:1'));
}

test('an in-process client is an ordinary one, with a password and pub/sub', async () => {
  const { server, redis } = await start({ config: { requirepass: 'p' } }, { password: 'p' });
  expect(server.port).toBe(0);
  expect(() => server.url).toThrow('listens on no port');
  const stranger = server.connect().end('PING\r\n');
  expect((await stranger.toArray()).join('')).toMatch(/^-NOAUTH/);
  const big = Buffer.alloc(3 << 20, 7);
  await redis.set('big', big);
  expect((await redis.getBuffer('big')).equals(big)).toBe(true);
  await redis.subscribe('news');
  const message = once(redis, 'message');
  await server.call('PUBLISH', 'news', 'hi');
  expect(await message).toEqual(['news', 'hi']);
  const idle = server.connect();
  await Promise.all([once(idle, 'close'), server.close()]);
  expect(() => server.connect()).toThrow('closed');
});

test('a stream that is not read counts against its output limit', async () => {
  const { server } = await start({ config: { 'client-output-buffer-limit': 'pubsub 1mb 0 0' } });
  const stream = server.connect();
  stream.write('SUBSCRIBE c\r\n');
  await once(stream, 'readable');
  let sent = 0;
  while (sent < 100 && (await server.call('PUBLISH', 'c', 'x'.repeat(100_000)))) sent++;
  expect(sent).toBeLessThan(20);
});

test('advancing moves TTLs, stream IDs, TIME, idle times and timeouts together', async () => {
  const { server, redis } = await start({ clock: 'frozen' });
  server.clock.set(new Date(2e12));
  for (let i = 0; i < 100; i++) await server.call('SET', `k${i}`, 1, 'EX', i % 2 ? 60 : 61);
  const popped = redis.blpop('nothing', 60);
  await blocked(server);
  server.clock.advance(60_000);
  expect(await server.call('DBSIZE')).toBe(50);
  expect(await popped).toBeNull();
  expect(await server.call('OBJECT', 'IDLETIME', 'k0')).toBe(60);
  expect(await server.call('PTTL', 'k0')).toBe(1000);
  expect(await server.call('TIME')).toEqual(['2000000060', '0']);
  expect(await server.call('XADD', 's', '*', 'a', 1)).toBe('2000000060000-0');
  server.clock.unfreeze();
  await vi.waitUntil(() => server.clock.now() > 2e12 + 60_000);
  for (const bad of [-1, 0.5, Number.NaN, '5', 1e17]) expect(() => server.clock.advance(bad)).toThrow(RangeError);
});

test('by default, fake timers neither stop nor move a server', async () => {
  vi.useFakeTimers({ now: 0 });
  await using server = await createServer({ dir: scratchDirectory(), config: { 'io-threads': 2 } });
  expect(server.clock.now()).toBeGreaterThan(1e12);
  expect(await server.call('BLPOP', 'nothing', 0.01)).toBeNull();
});

test('a delayed BullMQ job fires when fake timers reach its time', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const { server, redis } = await start({ clock: 'fake-timers' }, { maxRetriesPerRequest: null });
  const queue = new Queue('mail', { connection: redis });
  await queue.add('reminder', {}, { delay: 3_600_000 });
  await server.call('SET', 'k', 1, 'EX', 3600);
  const worker = new Worker('mail', async () => Date.now(), { connection: redis });
  const dueMs = Date.now() + 3_600_000;
  await blocked(server);
  vi.advanceTimersByTime(3_600_000);
  const completed = once(worker, 'completed');
  expect(await server.call('EXISTS', 'k')).toBe(0);
  expect((await completed)[1]).toBe(dueMs);
  await worker.close();
  await queue.close();
});

test('a seed repeats random choices and evictions, also after a reset', async () => {
  const draw = async (server) => {
    await server.call('SADD', 's', ...Array.from({ length: 600 }, (_, i) => `m${i}`));
    const popped = await server.call('SPOP', 's', 5);
    await Promise.all(Array.from({ length: 300 }, (_, i) => server.call('SET', i, 'x'.repeat(20_000))));
    return [popped, await server.call('RANDOMKEY'), await server.call('KEYS', '*')];
  };
  const config = { maxmemory: '4mb', 'maxmemory-policy': 'allkeys-random' };
  // Without a client, whose buffers would count towards maxmemory from whenever it has connected.
  const [a, b, c] = await Promise.all([1, 1, 2].map((seed) => createServer({ listen: false, seed, config })));
  for (const server of [a, b, c]) onTestFinished(() => server.close());
  const first = await draw(a);
  expect(first[2].length).toBeLessThan(300);
  expect(await draw(b)).toEqual(first);
  expect(await draw(c)).not.toEqual(first);
  await a.reset();
  expect((await draw(a))[0]).toEqual(first[0]);
});

test('restore brings back data, functions, settings and the clock, for the AOF and replicas too', async () => {
  const options = { dir: scratchDirectory(), config: { 'enable-debug-command': 'yes', 'repl-diskless-sync-delay': 0 } };
  const server = await createServer(options);
  await using replica = await createServer({
    config: { 'enable-debug-command': 'yes', replicaof: `127.0.0.1 ${server.port}` },
  });
  for (const command of sampleData(200)) await server.call(...command);
  await server.call('SET', 'brief', 1, 'EX', 1000);
  await server.call('FUNCTION', 'LOAD', "#!lua name=l\nredis.register_function('f', function() return 1 end)");
  await server.call('WAIT', 1, 0);
  const digest = await server.call('DEBUG', 'DIGEST');
  const checkpoint = await server.checkpoint();
  for (const spoil of [() => server.reset(), () => server.call('MSET', 'short', 1, 'new', 2)]) {
    await spoil();
    await server.call('CONFIG', 'SET', 'maxmemory', 1);
    server.clock.advance(2_000_000);
    server.faults.fail('*');
    await server.restore(checkpoint);
    expect(await server.call('DEBUG', 'DIGEST')).toBe(digest);
    expect(await server.call('FCALL', 'f', 0)).toBe(1);
  }
  await server.call('SET', 'brief', 1, 'KEEPTTL');
  await server.call('WAIT', 1, 0);
  expect(await replica.call('DEBUG', 'DIGEST')).toBe(digest);
  await expect(replica.reset()).rejects.toThrow('master');
  await expect(replica.restore(checkpoint)).rejects.toThrow("this server's");
  await server.close();
  await using again = await createServer(options);
  expect(await again.call('DEBUG', 'DIGEST')).toBe(digest);
  await again.reset();
  expect([await again.call('DBSIZE'), await again.call('FUNCTION', 'LIST')]).toEqual([0, []]);
});

test('faults strike the commands that match, as often as asked', async () => {
  const { server, redis } = await start({}, { autoResendUnfulfilledCommands: true, retryStrategy: () => 1 });
  const fault = server.faults.fail('get user:*', { error: 'TRYAGAIN later', times: 1 });
  expect(await redis.get('USER:1')).toBeNull();
  await expect(redis.get('user:1')).rejects.toThrow('TRYAGAIN later');
  expect([await redis.get('user:1'), fault.hits]).toEqual([null, 1]);

  server.faults.delay(([name, key]) => name === 'INCR' && key === 'slow', 1e6);
  const replies = Promise.all([redis.incr('slow'), redis.get('slow')]);
  await blocked(server);
  expect(await server.call('GET', 'slow')).toBeNull();
  server.faults.clear();
  expect(await replies).toEqual([1, '1']);
  const brief = server.faults.delay('INCR', 1);
  expect([await redis.incr('slow'), await redis.incr('slow'), brief.hits]).toEqual([2, 3, 2]);
  brief.remove();

  server.faults.drop('INCR', { times: 1 });
  expect(await redis.incr('n')).toBe(1);
  server.faults.drop('INCR', { times: 1, when: 'after' });
  expect(await redis.incr('n')).toBe(3);
  expect(server.faults.dropConnections()).toBe(1);
  await once(redis, 'ready');
});

test.each([
  [{ maxmemory: 1 }, "Unknown option 'maxmemory'"],
  [{ clock: 'fake' }, 'clock must be'],
  [{ seed: 'a' }, 'seed must be'],
  [{ listen: false, port: 1 }, 'listen is false'],
])('%j is refused', (options, message) => expect(createServer(options)).rejects.toThrow(message));

test('calls in an endless loop let timers run', async () => {
  const { server } = await start();
  setTimeout(() => server.call('SET', 'done', 1), 5);
  while (!(await server.call('EXISTS', 'done')));
  expect(await server.call('GET', 'done')).toBe('1');
});

test('calls that are made together keep their order, their bytes and their own errors', async () => {
  const { server } = await start();
  const bytes = Buffer.from('early');
  const texts = ['é', '😀'.repeat(30), 'x'.repeat(100_000), ''];
  const calls = [
    server.call('ECHO', bytes),
    server.call('ECHO', null).catch(({ code }) => code),
    server.call('NOPE').catch(({ code }) => code),
    ...texts.map((text) => server.call('ECHO', text)),
  ];
  bytes.fill(0);
  expect(await Promise.all(calls)).toEqual(['early', 'RESPITE_INVALID_ARGUMENT', 'RESPITE_ERROR_REPLY', ...texts]);
});

test('a listener has its message by the time that the call of PUBLISH has its reply', async () => {
  const { server } = await start();
  const messages = [];
  await server.subscribe('news', (message) => messages.push(message));
  await server.call('PUBLISH', 'news', 'hello');
  expect(messages).toEqual(['hello']);
});
