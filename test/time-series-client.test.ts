import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { createServer } from './support/embedded-server.ts';

const samples = (...pairs: number[][]) => pairs.map(([timestamp, value]) => ({ timestamp, value }));

test.each([2, 3] as const)("node-redis's time series methods work over RESP%i", async (RESP) => {
  const server = await createServer();
  const client = await createClient({ url: server.url, RESP }).connect();
  onTestFinished(async () => {
    await client.close();
    await server.close();
  });
  const { ts } = client;
  const LABELS = { kind: 'heat' };

  expect(await ts.create('a', { LABELS, IGNORE: { maxTimeDiff: 1, maxValDiff: 2 } })).toBe('OK');
  expect(await ts.alter('a', { RETENTION: 1000, DUPLICATE_POLICY: 'SUM' })).toBe('OK');
  expect(await ts.create('sums')).toBe('OK');
  expect(await ts.createRule('a', 'sums', 'SUM', 10)).toBe('OK');
  expect(await ts.add('a', 1, 0.5)).toBe(1);
  expect(await ts.mAdd(samples([2, 2], [11, 4]).map((sample) => ({ key: 'a', ...sample })))).toEqual([2, 11]);
  expect(await ts.incrBy('b', 5, { TIMESTAMP: 2, LABELS })).toBe(2);
  expect(await ts.decrBy('b', 2, { TIMESTAMP: 3 })).toBe(3);
  expect(await ts.get('sums', { LATEST: true })).toEqual({ timestamp: 10, value: 4 });
  expect(await ts.range('a', '-', '+', { COUNT: 2 })).toEqual(samples([1, 0.5], [2, 2]));
  const AGGREGATION = { type: 'MAX', timeBucket: 10, EMPTY: true, BUCKETTIMESTAMP: '+' } as const;
  expect(await ts.revRange('a', 0, 99, { ALIGN: '-', AGGREGATION })).toEqual(samples([20, 4], [10, 2]));
  expect(await ts.rangeMultiAggr('b', '-', '+', { AGGREGATION: { types: ['MIN', 'MAX'], timeBucket: 10 } })).toEqual([
    { timestamp: 0, values: [3, 5] },
  ]);
  expect(await ts.nRange(['a', 'b'], 2, 2)).toEqual([{ timestamp: 2, values: [2, 5] }]);
  expect(await ts.read('b', 3)).toEqual(samples([3, 3]));

  const filter = 'kind=heat';
  const groupBy = { label: 'kind', REDUCE: 'SUM' } as const;
  expect(await ts.queryIndex(filter)).toEqual(['a', 'b']);
  expect(await ts.queryLabels()).toEqual(['kind']);
  expect(await ts.mGet(filter)).toMatchObject({ b: { sample: { timestamp: 3, value: 3 } } });
  expect(await ts.mGetWithLabels(filter)).toMatchObject({ a: { labels: LABELS } });
  expect(await ts.mGetSelectedLabels(filter, ['no'])).toMatchObject({ a: { labels: { no: null } } });
  expect(await ts.mRange(3, 3, filter)).toMatchObject({ a: [], b: samples([3, 3]) });
  expect(await ts.mRevRangeWithLabels(2, 3, filter)).toMatchObject({
    b: { labels: LABELS, samples: samples([3, 3], [2, 5]) },
  });
  expect(await ts.mRangeSelectedLabels(2, 2, ['kind'], filter)).toMatchObject({ a: { labels: LABELS } });
  expect(await ts.mRangeGroupBy(2, 2, filter, groupBy)).toMatchObject({ [filter]: { samples: samples([2, 7]) } });
  expect(await ts.mRangeWithLabelsGroupBy(2, 2, filter, groupBy)).toMatchObject({ [filter]: { sources: ['a', 'b'] } });

  expect(await ts.info('a')).toMatchObject({ totalSamples: 3, retentionTime: 1000, ignoreMaxTimeDiff: 1 });
  expect(await ts.infoDebug('b')).toMatchObject({ keySelfName: 'b', chunks: [{ samples: 2 }] });
  expect(await ts.deleteRule('a', 'sums')).toBe('OK');
  expect(await ts.del('a', 2, '+')).toBe(2);
  expect((await server.contents())[0]).toMatchObject({
    key: 'a',
    type: 'TSDB-TYPE',
    value: { labels: LABELS, samples: [[1, 0.5]] },
  });
});
