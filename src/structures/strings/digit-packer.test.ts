import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { DigitPacker } from './digit-packer.ts';

const swap = (text) => new DigitPacker().swap(Slice.of(text)).toString();
const made = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 32, size: 'max' });
const lookalike = fc
  .tuple(
    fc.constantFrom('\xf0', '\xf9', '\xfa'),
    made('\x00', '\x19', '\x99'),
    fc.constantFrom('', '\x1f', '\xff', '\x1a'),
  )
  .map((parts) => parts.join(''));

test('every string comes back from its stored form, even one that looks like a stored form', () => {
  const text = fc.oneof(made(...'0123456789'), made(...'0011223344556677889:/'), lookalike);
  fc.assert(
    fc.property(text, (original) => swap(swap(original)) === original),
    { seed: 1, numRuns: 3000 },
  );
});

test('a time in milliseconds takes seven bytes, and a 64-bit ID eleven', () => {
  expect(['1700000000000', '18446744073709551615'].map((digits) => swap(digits).length)).toEqual([7, 11]);
});
