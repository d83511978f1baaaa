import { expect, test } from 'vitest';
import { sortRows } from './sort-rows.ts';

test('rows that take several merges come out sorted, with equal ones in their order', () => {
  const rows = Uint32Array.from({ length: 70_001 }, (_, row) => row);
  const compare = (a: number, b: number) => ((a * 7919) % 1000) - ((b * 7919) % 1000);
  const expected = rows.toSorted(compare);
  expect(sortRows(rows, compare).findIndex((row, at) => row !== expected[at])).toBe(-1);
});
