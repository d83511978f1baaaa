import { expect, test } from 'vitest';
import { Block } from './block.ts';

test('a copy of any length and overlap equals a native one', () => {
  const pattern = Buffer.from(Array.from({ length: 700 }, (_, at) => at * 7));
  for (const length of [...Array(40).keys(), 255, 256, 257]) {
    for (const at of [0, 93, 97, 99, 100, 101, 104, 109, 400]) {
      const block = new Block(Buffer.from(pattern));
      block.copy(100, 100 + length, block, at);
      expect(block.bytes).toEqual(Buffer.from(pattern).copyWithin(at, 100, 100 + length));
    }
  }
});

test('bytes that spell a NaN, a negative zero or a subnormal double are copied exactly', () => {
  const words = ['010000000000f07f', '010000000000f8ff', 'fffff7fffffff7ff', '0000000000000080', '0100000000000000'];
  const source = new Block(Buffer.from(words.join(''), 'hex'));
  const target = Block.allocate(source.bytes.length);
  // Often enough for every tier of the compiler to have a turn.
  let differences = 0;
  for (let round = 0; round < 200_000; round++) {
    source.copy(0, source.bytes.length, target, 0);
    if (!target.bytes.equals(source.bytes)) differences++;
  }
  expect(differences).toBe(0);
});

test('ranges match only if every byte does', () => {
  for (let length = 1; length < 20; length++) {
    const block = new Block(Buffer.alloc(length));
    expect(block.matches(0, new Block(Buffer.alloc(length)), 0, length)).toBe(true);
    for (let at = 0; at < length; at++)
      expect(block.matches(0, new Block(Buffer.alloc(length).fill(1, at, at + 1)), 0, length)).toBe(false);
  }
});
