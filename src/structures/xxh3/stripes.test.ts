import { expect, test } from 'vitest';
import { Random } from '../random.ts';
import { INPUT_OFFSET, plainStripes, SECRET_OFFSET, STRIPE_BYTES, simdStripes } from './stripes.ts';

test('the plain kernels leave the same lanes as the SIMD ones', () => {
  const random = new Random(1, 2, 3);
  const bytes = Uint8Array.from({ length: INPUT_OFFSET + 16 * STRIPE_BYTES }, () => random.below(256));
  const [simd, plain] = [simdStripes(), plainStripes()].map(({ memory, byName }) => {
    new Uint8Array(memory).set(bytes);
    for (let count = 0; count <= 16; count++) {
      byName.addStripes(INPUT_OFFSET, SECRET_OFFSET, count);
      byName.scramble();
    }
    byName.addStripes(INPUT_OFFSET, SECRET_OFFSET + 121, 1);
    return new Uint8Array(memory, 0, STRIPE_BYTES);
  });
  expect(plain).toEqual(simd);
  expect(plain).not.toEqual(bytes.subarray(0, STRIPE_BYTES));
});
