import { expect, test } from 'vitest';
import { Slice } from './slice.ts';
import { slotOf, slotsIn, toRanges } from './slots.ts';

const slot = (key: string) => slotOf(Slice.of(key));

test('a slot is the CRC16 of the key, modulo 16,384', () => {
  expect(['123456789', 'foo', 'bar', 'a', ''].map(slot)).toEqual([0x31c3, 12182, 5061, 15495, 0]);
});

test.each([
  ['{user}.following', 'user'],
  ['foo{bar}{zap}', 'bar'],
  ['foo{{bar}}zap', '{bar'],
  ['}{\xff\x00}', '\xff\x00'],
])('only the hash tag of %j counts', (key, tag) => {
  expect(slot(key)).toBe(slot(tag));
});

test('an empty or unclosed tag is none', () => {
  expect(['foo{}{bar}', '{bar', '{}', 'bar}{'].map(slot)).toEqual([8363, 4015, 15257, 13736]);
});

test('ranges and slots convert both ways', () => {
  const ranges = toRanges([0, 1, 2, 7, 16_382, 16_383]);
  expect(ranges.flat()).toEqual([0, 2, 7, 7, 16_382, 16_383]);
  expect(slotsIn(ranges)).toEqual([0, 1, 2, 7, 16_382, 16_383]);
});
