import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LatencyHistogram } from './latency-histogram.ts';

test('percentiles are within 1% above those of the sorted durations', () => {
  const durations = fc.array(fc.integer({ min: 0, max: 999_999 }), { minLength: 1 });
  fc.assert(
    fc.property(durations, fc.integer({ min: 0, max: 100 }), (durationsUs, percent) => {
      const histogram = new LatencyHistogram();
      for (const durationUs of durationsUs) histogram.record(durationUs);
      const rank = Math.max(1, Math.round((durationsUs.length * percent) / 100));
      const exactNs = durationsUs.toSorted((a, b) => a - b)[rank - 1] * 1000;
      expect(histogram.percentileNs(percent)).toBeGreaterThanOrEqual(exactNs);
      expect(histogram.percentileNs(percent)).toBeLessThanOrEqual(exactNs * 1.01);
      expect(histogram.countBelow(2 ** 20)).toBe(durationsUs.filter((us) => us * 1000 < 2 ** 20).length);
    }),
    { seed: 1 },
  );
});

test('an hour counts as a second', () => {
  const histogram = new LatencyHistogram();
  histogram.record(3.6e9);
  expect(histogram.percentileNs(100) / 1e9).toBeCloseTo(1);
});
