jest.mock('ioredis', () => require('respite/ioredis'));

const { once } = require('node:events');
const { Socket } = require('node:net');
const Redis = require('ioredis');
const { serverOf } = require('respite/ioredis');

// No client here quits, and Jest must still exit.
const dial = jest.spyOn(Socket.prototype, 'connect').mockImplementation(() => {
  throw new Error('Nothing may be dialled');
});
afterEach(() => {
  jest.useRealTimers();
  expect(dial).not.toHaveBeenCalled();
});
afterAll(() => dial.mockRestore());

test('it has the exports of ioredis', () => {
  expect(Object.keys(Redis)).toEqual(expect.arrayContaining(Object.keys(jest.requireActual('ioredis'))));
  expect(Redis.default).toBe(Redis);
  expect(Redis.Redis).toBe(Redis);
  expect(Redis.createClient()).toBeInstanceOf(Redis);
});

test('clients of one host and port share data, and others do not', async () => {
  await new Redis().set('key', 'default');
  await new Redis('rediss://user:secret@cache.test:6380').set('key', 'cache');
  expect(await new Redis(6379, '127.0.0.1').get('key')).toBe('default');
  expect(await new Redis({ host: 'cache.test', port: '6380', password: 'other' }).get('key')).toBe('cache');
  for (const options of [{ port: 6380 }, { host: 'cache.test' }, { db: 1 }, { path: 'redis.sock' }])
    expect(await new Redis(options).get('key')).toBeNull();
});

test("clients of one Sentinel's master share data", async () => {
  const options = { name: 'main', sentinels: [{ host: 'sentinel.test', port: 26379 }] };
  await new Redis(options).set('key', 'main');
  expect(await new Redis(options).get('key')).toBe('main');
});

test('data seeds every type, once, under the prefix and in the database', async () => {
  const data = {
    count: 3,
    bytes: Buffer.from([255]),
    user: { name: 'Ada', age: 36 },
    list: ['b', 'a'],
    set: new Set(['x']),
    ranks: new Map([['ada', { score: 2, value: 'ada' }]]),
    empty: [],
  };
  const redis = new Redis({ port: 1, db: 2, keyPrefix: 'app:', data });
  expect(await redis.incr('count')).toBe(4);
  expect(await redis.getBuffer('bytes')).toEqual(data.bytes);
  expect(await redis.hgetall('user')).toEqual({ name: 'Ada', age: '36' });
  expect(await redis.lrange('list', 0, -1)).toEqual(['b', 'a']);
  expect(await redis.smembers('set')).toEqual(['x']);
  expect(await redis.zscore('ranks', 'ada')).toBe('2');
  expect(await redis.duplicate().get('count')).toBe('4');
  expect(await new Redis({ port: 1, db: 2 }).keys('app:*')).toHaveLength(6);
  expect(() => new Redis({ data: { deep: { er: {} } } })).toThrow("data['deep'] must be a string");
});

test('a Cluster runs commands and subscriptions', async () => {
  const cluster = new Redis.Cluster(['redis://node.test:7001', { host: 'node.test', port: 7002 }], {
    redisOptions: { password: 'secret', data: { a: 1 } },
  });
  await cluster.set('b', 2);
  expect(await cluster.mget('a', 'b')).toEqual(['1', '2']);
  expect(await new Redis(7001, 'node.test').get('b')).toBe('2');
  expect(await (await serverOf(cluster)).call('GET', 'b')).toBe('2');
  const subscriber = cluster.duplicate();
  expect(subscriber).toBeInstanceOf(Redis.Cluster);
  await subscriber.subscribe('news');
  const [message] = await Promise.all([once(subscriber, 'message'), cluster.publish('news', 'hello')]);
  expect(message).toEqual(['news', 'hello']);
  expect(await cluster.quit()).toBe('OK');
});

test("it connects, expires keys and quits under Jest's fake timers", async () => {
  jest.useFakeTimers();
  const redis = new Redis({ port: 2 });
  await redis.set('session', 'ada', 'EX', 60);
  jest.advanceTimersByTime(60_001);
  expect(await redis.get('session')).toBeNull();
  await Promise.all([once(redis, 'end'), redis.quit()]);
});

test("serverOf gives a client's server, to which it reconnects", async () => {
  const redis = new Redis({ port: 3, retryStrategy: () => 1 });
  (await serverOf(redis)).faults.drop('INCR', { when: 'after', times: 1 });
  expect(await redis.incr('orders')).toBe(2);
});

test('without an offline queue, only the first connection is waited for', async () => {
  const options = { enableOfflineQueue: false };
  expect(await new Redis.Cluster([4], options).ping()).toBe('PONG');
  const redis = new Redis(4, { ...options, retryStrategy: () => 1 });
  expect(await redis.ping()).toBe('PONG');
  redis.disconnect(true);
  await once(redis, 'reconnecting');
  await expect(redis.ping()).rejects.toThrow('enableOfflineQueue');
});

test('BullMQ runs on it', async () => {
  const { Queue, Worker } = require('bullmq');
  const connection = { host: 'queue.test', port: 6379 };
  const queue = new Queue('sums', { connection });
  const worker = new Worker('sums', async ({ data }) => data.a + data.b, { connection });
  const [[, sum]] = await Promise.all([once(worker, 'completed'), queue.add('sum', { a: 1, b: 2 })]);
  expect(sum).toBe(3);
  await Promise.all([worker.close(), queue.close()]);
});

test('a command may be left blocked', async () => {
  const redis = new Redis();
  expect(await redis.blpop('nothing', 0.01)).toBeNull();
  redis.blpop('nothing', 1000);
});
