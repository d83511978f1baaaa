import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addInt64, highWord, INT64_MAX, INT64_MIN, joinWords, lowWord, parseInt64, toInt64 } from './integer.ts';
import { Slice } from './slice.ts';

const anyInt64 = fc
  .tuple(fc.bigInt({ min: INT64_MIN, max: INT64_MAX }), fc.bigInt({ min: 0n, max: 63n }))
  .map(([value, shift]) => value >> shift);

test('every 64-bit integer survives text, words and addition exactly', () => {
  const examples = [2n ** 53n, 1n - 2n ** 53n, -(2n ** 53n), INT64_MIN, INT64_MAX, 10n ** 9n, 10n ** 15n - 1n].map(
    (value) => [value, 1n],
  );
  fc.assert(
    fc.property(anyInt64, anyInt64, (a, b) => {
      const value = toInt64(a);
      expect(new Slice().pointAtInteger(value).toString()).toBe(String(a));
      expect(parseInt64(Slice.of(String(a)))).toBe(value);
      expect(joinWords(highWord(value), lowWord(value))).toBe(value);
      expect(addInt64(value, toInt64(b))).toBe(toInt64(a + b));
    }),
    { seed: 3, numRuns: 2000, examples },
  );
});

test.each(['', '-', '-0', '+1', '01', ' 1', '1 ', '1.0', '1e3', '9223372036854775808', '-9223372036854775809'])(
  '%j is not an integer',
  (text) => {
    expect(parseInt64(Slice.of(text))).toBeUndefined();
  },
);
