import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redis } from '../application.cjs';
import { server } from './setup.mjs';

test('the application reaches the server of the setup file', async (t) => {
  t.after(() => redis.quit());
  await redis.set('key', 'value');
  assert.equal(await server.call('GET', 'key'), 'value');
});
