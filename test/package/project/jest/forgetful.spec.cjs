const { redis } = require('../application.cjs');

test('a client that never quits does not keep Jest from exiting', async () => {
  expect(await redis.incr('files')).toBe(1);
});
