import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatGeneral, formatNumber } from './number-text.ts';

test('the short ways to spell a number agree with %g, at every precision that cjson allows', () => {
  const scaled = fc.tuple(fc.integer({ min: 1, max: 2 ** 50 }), fc.integer({ min: -20, max: 2 }));
  const size = fc.oneof(
    fc.double({ min: 1e-5, max: 1e15, noNaN: true }),
    scaled.map(([digits, exponent]) => Number(`${digits}e${exponent}`)),
    scaled.map(([bits, exponent]) => (bits % 4096) * 2 ** exponent),
    fc.constantFrom(0, 0.99999999999999, 99999999999999.9, 0.0001, 999.96),
  );
  const property = fc.property(size, fc.integer({ min: 1, max: 14 }), (value, precision) => {
    const expected = formatGeneral(value, precision, false);
    expect([formatNumber(value, precision), formatNumber(-value, precision)]).toEqual([expected, `-${expected}`]);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
