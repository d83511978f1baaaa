import { expect, test } from 'vitest';
import { Random } from '../../../structures/random.ts';
import { COMPONENTS } from '../components.ts';
import { plainKernels } from './plain.ts';
import { simdKernels } from './simd.ts';

const MEMORY_BYTES = 1 << 20;
const [simd, plain] = [simdKernels(MEMORY_BYTES), plainKernels(MEMORY_BYTES)];

function sums(kernels, name, bytes, length, count) {
  new Uint8Array(kernels.memory).set(bytes, 512);
  new Int32Array(kernels.memory, 256).set([1, 2, 3].map((index) => 512 + index * length));
  kernels.byName[name](512, 256, length, count);
  return [...new Float64Array(kernels.memory, 0, count)];
}

test.each(Object.keys(plain.byName))('%s gives the same with SIMD as without', (name) => {
  const type = name.split(' ')[1];
  const { bytes, write } = COMPONENTS[type] ?? COMPONENTS.UINT8;
  const random = new Random(1);
  for (const length of [16, 48, 64, 80, 1536]) {
    const view = new DataView(new ArrayBuffer(4 * length));
    for (let at = 0; at < view.byteLength; at += bytes)
      write(view, at, bytes === 1 ? random.below(256) : random.fraction() * 4 - 2);
    const expected = sums(plain, name, new Uint8Array(view.buffer), length, 3);
    expect(sums(simd, name, new Uint8Array(view.buffer), length, 3)).toEqual(
      expected.map((sum) => expect.closeTo(sum, 2)),
    );
    expect(new Set(expected).size).toBeGreaterThan(1);
  }
});

test.each([
  ['products INT8', 0x80, 0x80, 128 * 128],
  ['squares INT8', 0x80, 0x7f, 255 * 255],
  ['products UINT8', 0xff, 0xff, 255 * 255],
  ['squares UINT8', 0, 0xff, 255 * 255],
  ['differences BIT', 0x0f, 0xf1, 7],
])('%s does not overflow on the longest vectors', (name, x, y, each) => {
  const length = 65_536;
  const bytes = new Uint8Array(2 * length).fill(x).fill(y, length);
  for (const kernels of [simd, plain]) expect(sums(kernels, name, bytes, length, 1)).toEqual([each * length]);
});

test.each([
  ['FLOAT16', 1, 0x3c00],
  ['FLOAT16', -2.5, 0xc100],
  ['FLOAT16', 65_504, 0x7bff],
  ['FLOAT16', 2 ** -24, 0x0001],
  ['FLOAT16', 0, 0],
  ['BFLOAT16', 1, 0x3f80],
  ['BFLOAT16', -3.140625, 0xc049],
])('%s holds %d as its standard bits', (type, value, bits) => {
  const view = new DataView(new ArrayBuffer(2));
  COMPONENTS[type].write(view, 0, value);
  expect([view.getUint16(0, true), COMPONENTS[type].read(view, 0)]).toEqual([bits, value]);
});
