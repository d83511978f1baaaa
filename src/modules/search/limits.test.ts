import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { HEAP_FULL, unmeasuredHeap } from '../../engine/memory/heap-budget.ts';

const LONG = ' '.repeat(500_000);
/** A path that matches one element so many times. */
const repeating = (count) => `$.a[${new Array(count).fill(0)}]`;
const lastFailure = (run) => {
  const info = run('FT.INFO i');
  return info[info.indexOf('Index Errors') + 1][3];
};

test('a query that reads one value many times is refused before it fills the heap', () => {
  const { run } = testServer({ heapGauge: unmeasuredHeap(16 * 2 ** 20) });
  run('FT.CREATE i ON JSON SCHEMA $.n AS n NUMERIC');
  run('JSON.SET', 'k', '$', JSON.stringify({ a: [LONG] }));
  const search = (count) => run('FT.SEARCH', 'i', '*', 'RETURN', '1', repeating(count), 'DIALECT', '3');
  const load = (count) => {
    const names = Array.from({ length: count }, (_, i) => ['$.a[0]', 'AS', `copy${i}`]).flat();
    return run('FT.AGGREGATE', 'i', '*', 'LOAD', String(names.length), ...names);
  };
  for (const query of [search, load]) {
    expect(query(2)[0]).toBe(1);
    expect(query(40).message).toBe(HEAP_FULL.message);
  }
});

test('a document whose fields read too many bytes is left out', () => {
  const { run } = testServer();
  run('FT.CREATE', 'i', 'ON', 'JSON', 'SCHEMA', repeating(300), 'AS', 't', 'TAG', 'NOINDEX');
  run('JSON.SET', 'long', '$', JSON.stringify({ a: [LONG] }));
  run('JSON.SET', 'short', '$', '{"a":["word"]}');
  expect(run('FT.SEARCH i * NOCONTENT')).toEqual([1, 'short']);
  expect(lastFailure(run)).toMatch('at most 128 MB');
});

test.each(['SCORE_FIELD', 'LANGUAGE_FIELD'])('a document in which the path of %s gives up is left out', (option) => {
  const { run } = testServer();
  run(`FT.CREATE i ON JSON ${option} $${'..*'.repeat(6)}.none SCHEMA $.t AS t TEXT`);
  run('JSON.SET', 'k', '$', '{"t":"word"}');
  expect(run('FT.SEARCH i word NOCONTENT')).toEqual([1, 'k']);
  expect(run('JSON.SET', 'k', '$.deep', '['.repeat(100) + ']'.repeat(100))).toBe('OK');
  expect(run('FT.SEARCH i * NOCONTENT')).toEqual([0]);
  expect(lastFailure(run)).toMatch('too many steps');
});

test.each([
  ['FLOAT16', 1e5],
  ['BFLOAT16', 1e39],
  ['FLOAT32', 1e39],
])('a %s vector is left out if a number is too large for it', (type, number) => {
  const { run } = testServer();
  run(`FT.CREATE i ON JSON SCHEMA $.v AS v VECTOR FLAT 6 TYPE ${type} DIM 2 DISTANCE_METRIC L2`);
  run('JSON.SET', 'large', '$', JSON.stringify({ v: [1, number] }));
  run('JSON.SET', 'small', '$', '{"v":[1,65504]}');
  expect(run('FT.SEARCH i * NOCONTENT')).toEqual([1, 'small']);
  expect(lastFailure(run)).toMatch('only finite numbers');
});

test.each([
  ['INT8', 128],
  ['INT8', 1.5],
  ['UINT8', -1],
])('a %s vector is left out if it has the number %d', (type, number) => {
  const { run } = testServer();
  run(`FT.CREATE i ON JSON SCHEMA $.v AS v VECTOR FLAT 6 TYPE ${type} DIM 2 DISTANCE_METRIC L2`);
  run('JSON.SET', 'unfit', '$', JSON.stringify({ v: [1, number] }));
  run('JSON.SET', 'fit', '$', '{"v":[0,127]}');
  expect(run('FT.SEARCH i * NOCONTENT')).toEqual([1, 'fit']);
  expect(lastFailure(run)).toMatch('Invalid vector element');
});
