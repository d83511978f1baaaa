import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { keyBytes, stringBytes } from './value-estimate.ts';

// Reports name the version. In it a key is a table entry, a name and an object, each in an allocation of its own.
test.each([
  ['an integer, which lies in its object', '12345', 24 + 8 + 16],
  ['a short text, which follows its object', 'bar', 24 + 8 + 24],
  ['the longest text that follows its object', 'x'.repeat(44), 24 + 8 + 64],
  ['a longer text, which lies apart', 'x'.repeat(100), 24 + 8 + 16 + 112],
])('a key is estimated as Redis 7.4 lays it out, with %s', (_, value, bytes) => {
  expect(keyBytes(Slice.of('foo')) + stringBytes(Slice.of(value))).toBe(bytes);
});
