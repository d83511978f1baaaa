import { expect, test } from 'vitest';
import { ExpiryTimes } from './expiry-times.ts';

const [HOUR, DAY] = [3600, 86_400];

/** Takes groups of so many keys, spread evenly between two times in seconds. */
function reportOn(...groups: [keys: number, from: number, to: number][]) {
  const times = new ExpiryTimes();
  for (const [keys, from, to] of groups)
    for (let i = 0; i < keys; i++) times.add((from + ((to - from) * i) / keys) * 1000);
  return times.report();
}

test.each([30, 60, 300, HOUR, 30 * DAY])('a steady flow of keys that live %i s is no avalanche', (seconds) => {
  expect(reportOn([200_000, 0, seconds]).avalanches).toEqual([]);
});

test('a few keys that expire together are no avalanche, nor are many whose TTLs were spread', () => {
  expect(reportOn([99, HOUR, HOUR]).avalanches).toEqual([]);
  expect(reportOn([100_000, HOUR, HOUR + 900]).avalanches).toEqual([]);
});

test.each([30, HOUR, 7 * DAY, 365 * DAY])('keys that expire together after %i s are one avalanche', (seconds) => {
  const { avalanches, histogram } = reportOn([2000, seconds - 5, seconds + 5], [20_000, 600, 1800]);
  expect(avalanches).toEqual([{ fromSeconds: seconds - 10, toSeconds: seconds + 10, keys: 2000 }]);
  expect(histogram.some((bar) => bar.hasAvalanche)).toBe(true);
  expect(histogram.length).toBeLessThanOrEqual(32);
});

test('every key is overdue, in a bar, or later', () => {
  const { keys, overdue, later, histogram } = reportOn([7, -50, -1], [1000, 0, 100], [3, DAY, DAY], [2, 9e15, 9e15]);
  expect({ keys, overdue, later }).toEqual({ keys: 1012, overdue: 7, later: 5 });
  expect(histogram.map((bar) => bar.keys)).toEqual(Array(10).fill(100));
});
