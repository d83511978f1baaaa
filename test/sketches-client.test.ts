import { createClient, RESP_TYPES } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createServer } from './support/embedded-server.ts';

describe.each([2, 3] as const)("node-redis's methods over RESP%i", (RESP) => {
  async function connect() {
    const server = await createServer();
    const client = await createClient({ url: server.url, RESP }).connect();
    onTestFinished(async () => {
      await client.close();
      await server.close();
    });
    return { server, client };
  }

  async function relay(client, family: 'bf' | 'cf') {
    const filters = client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer })[family];
    for (
      let part = await filters.scanDump('k', 0);
      part.iterator !== 0;
      part = await filters.scanDump('k', part.iterator)
    )
      expect(await filters.loadChunk('twin', part.iterator, part.chunk)).toBe('OK');
  }

  test('for Bloom filters', async () => {
    const { server, client } = await connect();
    const { bf } = client;
    expect(await bf.reserve('k', 0.001, 50, { EXPANSION: 3 })).toBe('OK');
    expect([await bf.add('k', 'a'), await bf.mAdd('k', ['a', 'b'])]).toEqual([true, [false, true]]);
    expect(await bf.insert('k', ['c'], { NOCREATE: true })).toEqual([true]);
    await relay(client, 'bf');
    expect([await bf.exists('twin', 'c'), await bf.mExists('twin', ['a', 'z'])]).toEqual([true, [true, false]]);
    expect(await bf.card('k')).toBe(3);
    expect(await bf.info('k')).toMatchObject({ Capacity: 50, 'Expansion rate': 3 });
    expect((await server.contents())[0].value).toEqual({ errorRate: 0.001, capacity: 50, items: 3 });
  });

  test('for cuckoo filters', async () => {
    const { server, client } = await connect();
    const { cf } = client;
    expect(await cf.reserve('k', 100, { BUCKETSIZE: 4, MAXITERATIONS: 9, EXPANSION: 2 })).toBe('OK');
    expect([await cf.add('k', 'a'), await cf.addNX('k', 'a')]).toEqual([true, false]);
    expect(await cf.insert('k', ['a', 'b'])).toEqual([true, true]);
    expect((await cf.insertNX('k', ['b', 'c'])).map(Number)).toEqual([0, 1]);
    expect(await cf.del('k', 'c')).toBe(true);
    await relay(client, 'cf');
    expect([await cf.exists('twin', 'b'), await cf.count('twin', 'a')]).toEqual([true, 2]);
    expect(await cf.mExists('twin', ['a', 'c'])).toEqual([true, false]);
    expect(await cf.info('k')).toMatchObject({ 'Bucket size': 4, 'Number of items deleted': 1 });
    expect((await server.contents())[0].value).toEqual({ capacity: 128, items: 3 });
  });

  test('for count-min sketches', async () => {
    const { server, client } = await connect();
    const { cms } = client;
    expect([await cms.initByDim('k', 200, 4), await cms.initByProb('sum', 0.01, 0.1)]).toEqual(['OK', 'OK']);
    expect(await cms.incrBy('k', { item: 'a', incrementBy: 3 })).toEqual([3]);
    expect(await cms.merge('sum', [{ name: 'k', weight: 2 }])).toBe('OK');
    expect(await cms.query('sum', ['a', 'b'])).toEqual([6, 0]);
    expect(await cms.info('sum')).toEqual({ width: 200, depth: 4, count: 6 });
    expect((await server.contents())[0].value).toEqual({ width: 200, depth: 4, count: 3 });
  });

  test('for top-k lists', async () => {
    const { server, client } = await connect();
    const { topK } = client;
    expect(await topK.reserve('k', 1, { width: 50, depth: 3, decay: 0.9 })).toBe('OK');
    expect(await topK.add('k', 'a')).toEqual([null]);
    expect(await topK.incrBy('k', { item: 'b', incrementBy: 5 })).toEqual(['a']);
    expect([await topK.query('k', ['a', 'b']), await topK.count('k', 'b')]).toEqual([[false, true], [5]]);
    expect([await topK.list('k'), await topK.listWithCount('k')]).toEqual([['b'], [{ item: 'b', count: 5 }]]);
    expect(await topK.info('k')).toEqual({ k: 1, width: 50, depth: 3, decay: 0.9 });
    expect((await server.contents())[0].value).toEqual([{ item: 'b', count: 5 }]);
  });

  test('for t-digests', async () => {
    const { server, client } = await connect();
    const { tDigest } = client;
    expect(await tDigest.create('other', { COMPRESSION: 50 })).toBe('OK');
    expect(await tDigest.add('other', [40, 10, 30, 20])).toBe('OK');
    expect([await tDigest.merge('k', 'other'), await tDigest.reset('other')]).toEqual(['OK', 'OK']);
    expect([await tDigest.min('k'), await tDigest.max('k'), await tDigest.min('other')]).toEqual([10, 40, Number.NaN]);
    expect([await tDigest.quantile('k', [0.5]), await tDigest.cdf('k', [25])]).toEqual([[30], [0.5]]);
    expect([await tDigest.rank('k', [15]), await tDigest.revRank('k', [15])]).toEqual([[1], [3]]);
    expect([await tDigest.byRank('k', [1, 9]), await tDigest.byRevRank('k', [1])]).toEqual([[20, Infinity], [30]]);
    expect(await tDigest.trimmedMean('k', 0.25, 0.75)).toBe(25);
    expect(await tDigest.info('k')).toMatchObject({ Compression: 50, Observations: 4 });
    expect((await server.contents())[0].value).toEqual({ compression: 50, observations: 4, min: 10, max: 40 });
  });
});
