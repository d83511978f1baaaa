import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addLongDoubles, formatLongDouble, isFiniteLongDouble, parseLongDouble } from './long-double.ts';
import { Slice } from './slice.ts';

const parse = (text) => parseLongDouble(Slice.of(text));
const add = (a, b) => addLongDoubles(parse(a), parse(b));

test.each([
  ['0.1', '0.2', '0.3'],
  ['10.50', '-0.5', '10'],
  ['5.0e3', '2.0e2', '5200'],
  ['-0', '-0', '0'],
  ['0', '-1e-30', '0'],
  ['0x1.8', '-2', '-0.5'],
  ['1', '0.000000000000000006', '1.00000000000000001'],
  ['9007199254740992', '1', '9007199254740993'],
  ['1e23', '1', '100000000000000000000001'],
  ['1e4000', '-1e4000', '0'],
  ['1e-4965', '1', '1'],
])('%s + %s is %s', (a, b, sum) => {
  expect(formatLongDouble(add(a, b))).toBe(sum);
});

test('a huge value prints every digit of its 113 bits', () => {
  expect(formatLongDouble(parse('1e4932'))).toMatch(/^10{35}976951389600325359162196\d{4873}$/);
});

test.each(['', ' 1', '1 ', 'nan', '1.2e4932', '1e-4966', '1e-999999999', '0x1p999999999', `0.${'0'.repeat(5118)}`])(
  'malformed, out-of-range or overlong input %# is refused',
  (text) => expect(parse(text)).toBeUndefined(),
);

test.each([
  ['inf', '1', 'inf'],
  ['1', '-inf', '-inf'],
  ['inf', '-inf', 'nan'],
  ['1e4932', '1e4932', 'inf'],
])('%s + %s is not finite', (a, b, sum) => {
  expect(isFiniteLongDouble(add(a, b))).toBe(false);
  expect(formatLongDouble(add(a, b))).toBe(sum);
});

test('short decimals add up as their 128-bit floats do', () => {
  const decimal = fc.stringMatching(/^-?\d{1,8}(\.\d{1,13})?$/);
  fc.assert(
    fc.property(decimal, decimal, (a, b) => {
      expect(formatLongDouble(add(a, b))).toBe(formatLongDouble(add(`${a}e0`, `${b}e0`)));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
