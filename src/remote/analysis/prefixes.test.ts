import { expect, test } from 'vitest';
import { Prefixes } from './prefixes.ts';

test('a prefix takes in as many separators as the depth allows', () => {
  const prefixes = new Prefixes({ separator: '::', depth: 2 });
  for (const [at, name] of ['a::b::c::d', 'a::b::e', 'a::x', 'a:y'].entries()) prefixes.add(Buffer.from(name), 10 - at);
  expect(prefixes.largest(5)).toEqual([
    { prefix: 'a::b::', keys: 2, memoryBytes: 19 },
    { prefix: 'a::', keys: 1, memoryBytes: 8 },
    { prefix: '', keys: 1, memoryBytes: 7 },
  ]);
});

test('among more prefixes than it can hold, a thinly spread heavy one is found within the stated error', () => {
  const prefixes = new Prefixes({ separator: ':', depth: 1 });
  for (let i = 0; i < 200_000; i++) {
    prefixes.add(Buffer.from(`${i}:key`), 100);
    if (i >= 100_000 && i % 1000 === 0) prefixes.add(Buffer.from(`heavy:${i}`), 50);
  }
  const all = prefixes.largest(Infinity);
  expect(all.length).toBeLessThanOrEqual(50_000);
  expect(all[0].prefix).toBe('heavy:');
  expect(prefixes.maxErrorBytes).toBeGreaterThan(0);
  expect(all[0].memoryBytes + prefixes.maxErrorBytes).toBeGreaterThanOrEqual(5000);
});
