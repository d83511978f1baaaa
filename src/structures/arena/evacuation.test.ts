import { expect, test } from 'vitest';
import { Arena } from './arena.ts';
import { byteOffset } from './pointer.ts';

const KB = 1024;

test('large allocations slide over gaps that nothing fits into, with their contents', () => {
  const arena = new Arena();
  const pairs = Array.from({ length: 20 }, () => [arena.allocate(40 * KB), arena.allocate(120 * KB)]);
  const contents = (pointer) =>
    arena.block(pointer).bytes.subarray(byteOffset(pointer), byteOffset(pointer) + 120 * KB);
  const pattern = (index) => Buffer.alloc(120 * KB, `value number ${index}`);
  for (const [index, [small, large]] of pairs.entries()) {
    arena.free(small);
    pattern(index).copy(contents(large));
  }

  for (const _ of arena.planEvacuation());
  const moved = pairs.map(([, large]) => arena.relocate(large));
  arena.endEvacuation();
  expect(moved.every((pointer, index) => contents(pointer).equals(pattern(index)))).toBe(true);
  const { touchedBytes } = arena;
  moved.push(arena.allocate(400 * KB));
  expect(arena.touchedBytes).toBe(touchedBytes);
  for (const pointer of moved) arena.free(pointer);
  expect([arena.usedBytes, arena.spanBytes]).toEqual([0, 0]);
});
