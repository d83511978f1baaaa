import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { createServer } from './support/embedded-server.ts';

test.each([2, 3] as const)("node-redis's vector set methods work over RESP%i", async (RESP) => {
  const server = await createServer();
  const client = await createClient({ url: server.url, RESP }).connect();
  onTestFinished(async () => {
    await client.close();
    await server.close();
  });
  const options = { QUANT: 'NOQUANT', M: 8, EF: 50 } as const;

  expect(await client.vAdd('k', [2, 0], 'east', { ...options, CAS: true, SETATTR: { n: 1 } })).toBe(true);
  expect(await client.vAdd('k', [0, 1], 'north', options)).toBe(true);
  expect(await client.vAdd('k', [0, 4], 'north', options)).toBe(false);
  expect(await client.vAdd('small', [1, 2, 3, 4], 'a', { REDUCE: 2 })).toBe(true);
  expect([await client.vCard('k'), await client.vDim('small')]).toEqual([2, 2]);
  expect(await client.vInfo('k')).toMatchObject({ 'quant-type': 'f32', 'vector-dim': 2, size: 2 });
  expect(await client.vEmb('k', 'north')).toEqual([0, 4]);
  expect(await client.vEmbRaw('k', 'north')).toMatchObject({ quantization: 'f32', l2Norm: 4 });
  expect(await client.vSetAttr('k', 'north', { n: 2 })).toBe(true);
  expect(await client.vGetAttr('k', 'north')).toEqual({ n: 2 });
  expect(await client.vSim('k', [1, 9], { COUNT: 1, EF: 20, NOTHREAD: true })).toEqual(['north']);
  expect(await client.vSim('k', 'east', { FILTER: '.n > 1', 'FILTER-EF': 10 })).toEqual(['north']);
  expect(await client.vSimWithScores('k', 'east', { TRUTH: true })).toEqual({ east: 1, north: 0.5 });
  expect((await client.vLinks('k', 'east')).at(-1)).toEqual(['north']);
  expect((await client.vLinksWithScores('k', 'east')).at(-1)).toEqual({ north: 0.5 });
  expect(await client.vRange('k', '(east', '+')).toEqual(['north']);
  expect(await client.vRandMember('small')).toBe('a');
  expect(await client.vRem('small', 'a')).toBe(true);

  const value = { east: { vector: [2, 0], attributes: '{"n":1}' }, north: { vector: [0, 4], attributes: '{"n":2}' } };
  expect(await server.contents()).toMatchObject([{ key: 'k', type: 'vectorset', value }]);
});
