import { expect, test } from 'vitest';
import { infoField, testServer } from '../../test/support/test-server.ts';
import { createServer } from './create-server.ts';

test("Valkey's directives work under their own names, or are refused for what respite cannot do", () => {
  const { run } = testServer({ config: ['primaryauth secret', 'availability-zone west', 'rdma-bind a b', 'mptcp no'] });
  expect(run('CONFIG GET masterauth')).toEqual(['masterauth', 'secret']);
  expect(infoField(run, 'availability_zone')).toBe('west');
  expect(String(run('CONFIG SET cluster-databases 16'))).toContain('does not support several databases in a cluster');
});

test('servers with one hash-seed scan in one order', async () => {
  const orderUnder = async (seed: string) => {
    await using server = await createServer({ config: { 'hash-seed': seed } });
    await server.call('MSET', ...Array.from({ length: 200 }, (_, index) => index));
    return server.call('SCAN', 0, 'COUNT', 1000);
  };
  expect(await orderUnder('a')).toEqual(await orderUnder('a'));
  expect(await orderUnder('a')).not.toEqual(await orderUnder('b'));
});

test('loadmodule accepts the modules that come with Redis, and no others', () => {
  const { log } = testServer({ config: ['loadmodule ./modules/redisjson/rejson.so'] });
  expect(log).toContain("Module 'ReJSON' is built in");
  expect(() => testServer({ config: ['loadmodule ./mine.so'] })).toThrow('cannot load native modules');
});
