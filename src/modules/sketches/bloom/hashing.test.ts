import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Word64 } from '../../../structures/word64.ts';
import { WIDE_HASHING } from './hashing.ts';

const hashes = fc.bigInt(0n, 2n ** 64n - 1n);
const bitCounts = fc.oneof(
  ...[5000, 2 ** 30, 2 ** 34].map((max) => fc.nat(2 ** 31 - 1).map((n) => 1 + Math.floor((n / 2 ** 31) * max))),
);
const wordOf = (hash) => new Word64(Number(hash >> 32n), Number(hash & 0xffff_ffffn));

test('a probe picks the bit that 64-bit arithmetic does, in a layer of any size', () => {
  fc.assert(
    fc.property(hashes, hashes, fc.nat(1000), bitCounts, (first, second, probe, bitCount) => {
      const expected = BigInt.asUintN(64, first + BigInt(probe) * second) % BigInt(bitCount);
      expect(WIDE_HASHING.bitFor(wordOf(first), wordOf(second), probe, bitCount)).toBe(Number(expected));
    }),
    { seed: 7, numRuns: 3000 },
  );
});
