import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { createServer } from './support/embedded-server.ts';

test.each([2, 3] as const)("node-redis's JSON methods work over RESP%i", async (RESP) => {
  const server = await createServer();
  const client = await createClient({ url: server.url, RESP }).connect();
  onTestFinished(async () => {
    await client.close();
    await server.close();
  });
  const { json } = client;

  expect(await json.set('k', '$', { name: 'Zoë', n: 1, on: true, list: [1] })).toBe('OK');
  expect(await json.set('k', '$.n', 5, { condition: 'NX' })).toBeNull();
  expect(await json.mSet([{ key: 'other', path: '$', value: { n: 9 } }])).toBe('OK');
  expect(await json.merge('k', '$', { extra: { a: 1 } })).toBe('OK');
  expect(await json.mGet(['k', 'other', 'none'], '$.n')).toEqual([[1], [9], null]);
  expect(await json.numIncrBy('k', '$.n', 2)).toEqual([3]);
  expect(await json.numMultBy('k', '$.n', 0.5)).toEqual([1.5]);
  expect(await json.toggle('k', '$.on')).toEqual([0]);
  expect(await json.strAppend('k', '!', { path: '$.name' })).toEqual([5]);
  expect(await json.strLen('k', { path: '.name' })).toBe(5);
  expect(await json.arrAppend('k', '$.list', 2, { three: 3 })).toEqual([3]);
  expect(await json.arrInsert('k', '$.list', 0, 'zero')).toEqual([4]);
  expect(await json.arrIndex('k', '$.list', 2)).toEqual([2]);
  expect(await json.arrPop('k', { path: '$.list' })).toEqual([{ three: 3 }]);
  expect(await json.arrTrim('k', '$.list', 1, -1)).toEqual([2]);
  expect(await json.arrLen('k', { path: '$.list' })).toEqual([2]);
  expect(await json.objKeys('k', { path: '$.extra' })).toEqual([['a']]);
  expect(await json.objLen('k')).toBe(5);
  expect(await json.type('k', { path: '$.n' })).toEqual(['number']);
  expect(await json.debugMemory('k')).toBeGreaterThan(0);
  expect(await json.clear('k', { path: '$.extra' })).toBe(1);
  expect(await json.del('k', { path: '$.extra' })).toBe(1);
  expect(await json.forget('other')).toBe(1);

  const expected = { name: 'Zoë!', n: 1.5, on: false, list: [1, 2] };
  expect(await json.get('k')).toEqual(expected);
  expect(await server.contents()).toMatchObject([{ key: 'k', type: 'ReJSON-RL', value: expected }]);
});
