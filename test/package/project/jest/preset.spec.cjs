const { server } = require('respite/jest');
const { redis } = require('../application.cjs');

// The server outlasts the file's own hooks.
afterAll(async () => expect(await redis.quit()).toBe('OK'));
afterEach(() => jest.useRealTimers());

test('the application reaches an empty server of its own', async () => {
  expect(process.env).toMatchObject({ REDIS_URL: server.url, REDIS_HOST: '127.0.0.1', REDIS_PORT: `${server.port}` });
  expect(await redis.incr('files')).toBe(1);
  expect(await server.call('EVAL', "return {redis.call('GET', 'files'), 'é'}", 0)).toEqual(['1', 'é']);
  expect(await redis.blpop('nothing', 0.01)).toBeNull();
});

test('its commands and its data can be checked', async () => {
  const clientId = await redis.client('ID');
  const commands = server.record();
  await redis.set('name', 'Zoë');
  expect(commands).toStrictEqual([{ args: ['set', 'name', 'Zoë'], db: 0, clientId }]);
  expect(server.contents()).toContainEqual({ db: 0, key: 'name', type: 'string', value: 'Zoë', ttl: null });
});

test('keys expire by fake timers', async () => {
  jest.useFakeTimers();
  await redis.set('session', 'ada', 'EX', 60);
  jest.advanceTimersByTime(60_001);
  expect(await redis.get('session')).toBeNull();
});
