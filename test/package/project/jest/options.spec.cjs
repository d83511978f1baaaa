const { Redis } = require('@upstash/redis');
const { kv } = require('@vercel/kv');
const { server } = require('respite/jest');

test.each([1, 2])("each test starts empty, and Upstash's clients find the server (%i)", async () => {
  expect(await Redis.fromEnv().incr('tests')).toBe(1);
  expect(await kv.get('tests')).toBe(1);
});

test('it takes settings, and is the same after the modules were reset', async () => {
  expect(await server.call('CONFIG', 'GET', 'databases')).toEqual(['databases', '2']);
  expect(require('respite/jest').server).toBe(server);
});

test('background work goes on under timers that were fake from the start', async () => {
  await server.call('SET', 'key', 'value', 'PX', 1);
  const waiting = server.call('BLPOP', 'nothing', 5);
  while (!(await Redis.fromEnv().exec(['CLIENT', 'LIST'])).includes('cmd=blpop'));
  jest.advanceTimersByTime(5001);
  expect(await waiting).toBeNull();
  expect(await server.call('DBSIZE')).toBe(0);
});
