import { expect, test } from 'vitest';
import { BFLOAT16, FLOAT16 } from './short-float.ts';

test('a bfloat16 reads as the upper half of a single', () => {
  const singles = new Float32Array(Uint32Array.from({ length: 2 ** 16 }, (_, bits) => bits << 16).buffer);
  expect(singles.findIndex((single, bits) => !Object.is(single, BFLOAT16.fromBits(bits)))).toBe(-1);
});

test.each([
  ['float16', FLOAT16, 0x7c00],
  ['bfloat16', BFLOAT16, 0x7f80],
])('every %s keeps its bits, and the middle between two goes to the even one', (_name, format, infinity) => {
  const wrong = Array.from({ length: infinity - 1 }, (_, bits) => bits).filter((bits) => {
    const [low, high] = [format.fromBits(bits), format.fromBits(bits + 1)];
    const even = bits + (bits % 2);
    return format.toBits(low) !== bits || format.toBits(-(low + high) / 2) !== 0x8000 + even;
  });
  expect(wrong).toEqual([]);
});

test.each([
  [65_519, 65_504],
  [65_520, Infinity],
  [-1e300, -Infinity],
  [Infinity, Infinity],
  [2 ** -25, 0],
  [-0, -0],
])('as a float16, %d is %d', (value, rounded) => expect(FLOAT16.round(value)).toBe(rounded));
