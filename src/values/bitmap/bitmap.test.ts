import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { Random } from '../../structures/random.ts';
import { readField, writeField } from './bit-field.ts';
import { countBits, findBit } from './bits.ts';
import { Combiner } from './combine.ts';
import { PIECE_BYTES, plainBitKernels, simdBitKernels } from './kernels.ts';

const SEEDED = { seed: 7, numRuns: 300 };

/** Long runs of equal bytes reach the loops that work on words. */
const strings = fc
  .array(fc.tuple(fc.oneof(fc.constantFrom(0, 255), fc.nat(255)), fc.integer({ min: 1, max: 30 })), { minLength: 1 })
  .map((runs) => runs.flatMap(([byte, length]) => Array(length).fill(byte)));

/** Neighbours on both sides show a step outside the slice. */
const sliceOf = (bytes) => new Slice(Slice.of(Buffer.from([0xaa, ...bytes, 0x55])).block, 1, bytes.length + 1);
const textOf = (slice) => [...slice.toBuffer()].map((byte) => byte.toString(2).padStart(8, '0')).join('');

test('counting and finding bits agree with a walk over them', () => {
  fc.assert(
    fc.property(strings, fc.nat(), fc.nat(), (bytes, a, b) => {
      const slice = sliceOf(bytes);
      const [first, last] = [a % (bytes.length * 8), b % (bytes.length * 8)].sort((x, y) => x - y);
      const text = textOf(slice).slice(0, last + 1);
      expect(countBits(slice, first, last)).toBe(text.slice(first).replaceAll('0', '').length);
      expect(findBit(slice, 0, first, last)).toBe(text.indexOf('0', first));
      expect(findBit(slice, 1, first, last)).toBe(text.indexOf('1', first));
    }),
    SEEDED,
  );
});

test.each([1, 4096, 4097, 8192, 8193, 9999])('a lone bit is found after %i equal bytes', (index) => {
  for (const bit of [0, 1] as const) {
    const bytes = Array(10_000).fill(bit === 1 ? 0 : 0xff);
    bytes[index] ^= 0x80;
    expect(findBit(sliceOf(bytes), bit, 0, 79_999)).toBe(index * 8);
  }
});

test('a field reads back what was written, and no other bit changes', () => {
  const bytes = fc.array(fc.nat(255), { minLength: 12, maxLength: 12 });
  const widths = fc.integer({ min: 1, max: 64 });
  fc.assert(
    fc.property(bytes, fc.nat(32), widths, fc.bigInt(), (old, offset, width, any) => {
      const slice = sliceOf(old);
      const before = textOf(slice);
      const field = { offset, width, isSigned: true };
      writeField(slice, field, BigInt.asIntN(width, any));
      const written = BigInt.asUintN(width, any).toString(2).padStart(width, '0');
      expect(textOf(slice)).toBe(before.slice(0, offset) + written + before.slice(offset + width));
      expect(readField(slice, field)).toBe(BigInt.asIntN(width, any));
    }),
    SEEDED,
  );
});

describe.each([
  ['SIMD', simdBitKernels],
  ['plain', plainBitKernels],
])('the %s kernels', (_name, open) => {
  test.each([
    ['and', 3, (a, b, c) => a & b & c],
    ['or', 3, (a, b, c) => a | b | c],
    ['xor', 3, (a, b, c) => a ^ b ^ c],
    ['andNot', 3, (a, b, c) => a & ~b & ~c],
    ['one', 3, (a, b, c) => (a ^ b ^ c) & ~(a & b & c)],
    ['not', 1, (a) => ~a & 0xff],
  ] as const)('pad the shorter sources of %s with zeros', (operator, count, combine) => {
    const kernels = open();
    expect(kernels).toBeDefined();
    const combiner = new Combiner(kernels);
    const random = new Random(1, 2, 3);
    const lengths = [0, 1, 63, 64, 203, PIECE_BYTES, PIECE_BYTES + 1, 2 * PIECE_BYTES + 70];
    for (let round = 0; round < 30; round++) {
      const sources = Array.from({ length: count }, () =>
        Array.from({ length: lengths[random.below(lengths.length)] }, () => random.below(256)),
      );
      const length = Math.max(...sources.map((bytes) => bytes.length));
      const expected = Array.from({ length }, (_, i) =>
        combine(sources[0][i] ?? 0, sources[1]?.[i] ?? 0, sources[2]?.[i] ?? 0),
      );
      const result = sliceOf(Array(length).fill(7));
      combiner.combine(result, sources.map(sliceOf), operator);
      expect(Buffer.compare(result.block.bytes, sliceOf(expected).block.bytes)).toBe(0);
    }
  });
});
