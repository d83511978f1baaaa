import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDouble } from './double.ts';
import { formatDouble } from './double-text.ts';
import { Slice } from './slice.ts';

const parse = (text) => parseDouble(Slice.of(text));

test.each([
  ['1.5', 1.5],
  ['-0', -0],
  ['+1', 1],
  ['1.', 1],
  ['.5', 0.5],
  ['007', 7],
  ['1E3', 1000],
  ['9007199254740993', 9007199254740992],
  ['4.9e-324', 5e-324],
  ['0e999999999999', 0],
  ['+INF', Infinity],
  ['-Infinity', -Infinity],
  ['0x1.8', 1.5],
  ['-0X.8p2', -2],
  ['0x1p-1074', 5e-324],
  ['0x1.00000000000008', 1],
  [`0x1.00000000000008${'0'.repeat(40)}1`, 1 + Number.EPSILON],
])('%s is read as strtod reads it', (text, value) => {
  expect(parse(text)).toBe(value);
});

test.each(['', ' 1', '1 ', '1\n', '1\0', '-', '.', '1.2.3', '1e', '0x', '0b1', 'nan', 'infin', '1_0'])(
  '%j is not a number',
  (text) => expect(parse(text)).toBeUndefined(),
);

test.each(['1e309', '2e-324', '0x1p1024', '0x1p-1080', '1e-99999999999999999999', '0x1p99999999999999999999'])(
  '%s is out of range',
  (text) => expect(parse(text)).toBeUndefined(),
);

// Each as Redis 7.4.1 prints it.
test.each([
  ...['0', '-0', 'inf', '-inf', '3', '-1.5', '0.1', '0.30000000000000004', '4000000000000000000', '5e+18'],
  ...['1.5e+300', '0.000001', '1e-7', '1.234e-5', '1.23456789012e-4', '5e-324', '123456789012345690000000'],
])('%s prints as itself', (text) => {
  expect(formatDouble(parse(text))).toBe(text);
});

test('a value at the edge of its rounding interval gets the digits that Redis gives it', () => {
  expect(formatDouble(1e23)).toBe('99999999999999990000000');
  expect(formatDouble(75.48095)).toBe('75.48095000000001');
  expect(formatDouble(8.7984)).toBe('8.7984');
});

test('NaN prints as nan', () => {
  expect(formatDouble(Number.NaN)).toBe('nan');
});

test('every double reads back from its printed form', () => {
  const doubles = fc.oneof(
    fc.double({ noNaN: true }),
    fc.integer().map((units) => units / 1000),
  );
  fc.assert(
    fc.property(doubles, (value) => Object.is(parse(formatDouble(value)), value)),
    { seed: 1, numRuns: 20_000 },
  );
});

test('a decimal of up to 21 digits is read as JavaScript reads it', () => {
  const decimals = fc.tuple(fc.bigInt(1n, 10n ** 20n), fc.nat(20)).map(([units, point]) => {
    const digits = String(units);
    return `${digits.slice(0, point)}.${digits.slice(point)}0`;
  });
  fc.assert(
    fc.property(decimals, (text) => parse(text) === Number(text)),
    { seed: 2, numRuns: 20_000 },
  );
});
