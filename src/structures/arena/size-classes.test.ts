import { expect, test } from 'vitest';
import { CLASS_COUNT, classBytes, MAX_CLASS_BYTES, roundedSize, slabBytes } from './size-classes.ts';

test('rounding a size up wastes at most 7 bytes or a sixteenth, and above the classes less than a chunk', () => {
  for (let size = 1; size < MAX_CLASS_BYTES * 3; size++) {
    const waste = roundedSize(size) - size;
    const limit = size > MAX_CLASS_BYTES ? 4095 : Math.max(7, size / 16);
    if (waste < 0 || waste > limit) expect.fail(`${size} becomes ${roundedSize(size)}`);
  }
});

test('every slab is small, and its slots leave less than 1% of it over', () => {
  for (let sizeClass = 0; sizeClass < CLASS_COUNT; sizeClass++) {
    const slot = classBytes(sizeClass);
    expect(slabBytes(slot)).toBeLessThanOrEqual(192 * 1024);
    expect((slabBytes(slot) % slot) / slabBytes(slot)).toBeLessThan(0.01);
  }
});
