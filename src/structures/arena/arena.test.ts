import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena, OutOfMemoryError } from './arena.ts';
import { byteOffset, PAGE_BYTES } from './pointer.ts';
import { roundedSize } from './size-classes.ts';

const bytesOf = (arena, { pointer, size }) =>
  arena.block(pointer).bytes.subarray(byteOffset(pointer), byteOffset(pointer) + size);

function limitedArena(limitBytes) {
  const source = {
    heldBytes: 0,
    acquire(bytes) {
      if (source.heldBytes + bytes > limitBytes) return undefined;
      source.heldBytes += bytes;
      return Buffer.alloc(bytes);
    },
    release(page) {
      source.heldBytes -= page.length;
    },
  };
  return { arena: new Arena(source), source };
}

test('allocations never overlap, keep their bytes when resized, and are all accounted for', () => {
  const size = fc.oneof(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 200_000 }));
  const step = fc.tuple(fc.constantFrom('allocate', 'allocate', 'free', 'resize', 'trim'), size, fc.nat());
  fc.assert(
    fc.property(fc.array(step, { maxLength: 300, size: 'max' }), (steps) => {
      const arena = new Arena();
      const live = [];
      steps.forEach(([action, size, pick], index) => {
        const block = live[pick % live.length];
        if (action === 'trim') arena.trim();
        else if (action === 'allocate' || !block) {
          live.push({ pointer: arena.allocate(size), size, fill: index & 0xff });
          bytesOf(arena, live.at(-1)).fill(index & 0xff);
        } else if (action === 'free') arena.free(live.splice(pick % live.length, 1)[0].pointer);
        else {
          const kept = Math.min(size, block.size);
          Object.assign(block, { pointer: arena.resize(block.pointer, size, kept), size });
          bytesOf(arena, block).fill(block.fill, kept);
        }
      });
      expect(arena.usedBytes).toBe(live.reduce((sum, block) => sum + roundedSize(block.size), 0));
      for (const block of live) {
        expect(bytesOf(arena, block).equals(Buffer.alloc(block.size, block.fill))).toBe(true);
        arena.free(block.pointer);
      }
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('an unused arena takes nothing, and emptied pages go back to the system', () => {
  const { arena, source } = limitedArena(Infinity);
  expect(source.heldBytes).toBe(0);
  const pointers = [arena.allocate(PAGE_BYTES + 1), ...Array.from({ length: 5000 }, () => arena.allocate(20_000))];
  expect(source.heldBytes).toBeGreaterThan(4 * PAGE_BYTES);
  for (const pointer of pointers) arena.free(pointer);
  arena.trim();
  expect(source.heldBytes).toBeLessThan(PAGE_BYTES);
  expect(arena.mappedBytes).toBe(source.heldBytes);
});

test('a refused allocation leaves the arena as it was', () => {
  const { arena } = limitedArena(2 ** 20);
  arena.allocate(1000);
  expect(() => arena.allocate(2 ** 20)).toThrow(OutOfMemoryError);
  expect(arena.usedBytes).toBe(roundedSize(1000));
  expect(arena.reserve(2 ** 20)).toBe(false);
  expect(arena.reserve(1000)).toBe(true);
});

test.each([1000, 3_000_000, 20_000_000, 50_000_000])(
  'after reserving %i bytes, they need nothing more from the system',
  (bytes) => {
    const { arena, source } = limitedArena(Infinity);
    expect(arena.reserve(bytes + 5000, bytes)).toBe(true);
    const { heldBytes } = source;
    arena.allocate(40);
    arena.allocate(bytes);
    arena.allocate(4000);
    expect(source.heldBytes).toBe(heldBytes);
  },
);

test('pointers into the last pages, which are negative, work like any other', () => {
  const page = Buffer.alloc(PAGE_BYTES);
  const arena = new Arena({ acquire: (bytes) => page.subarray(0, bytes), release() {} });
  const pointers = Array.from({ length: 1023 }, () => arena.allocate(PAGE_BYTES));
  expect(() => arena.allocate(8)).toThrow(OutOfMemoryError);
  arena.free(pointers.at(-1));
  const [first, second] = [arena.allocate(8), arena.allocate(8)];
  arena.setInt64(second, 0, -(2n ** 63n));
  arena.free(first);
  expect([second < 0, arena.allocate(8), arena.getInt64(second, 0)]).toEqual([true, first, -(2n ** 63n)]);
});

test('an untouched page stays while the next reservation would need it again', () => {
  const arena = new Arena();
  const pointers = [];
  while (arena.reserve(100) && arena.mappedBytes < 2 ** 25) pointers.push(arena.allocate(100_000));
  arena.free(pointers.pop());
  const { mappedBytes } = arena;
  arena.trim();
  expect(arena.mappedBytes).toBe(mappedBytes);
  for (const pointer of pointers) arena.free(pointer);
  arena.trim();
  expect(arena.mappedBytes).toBeLessThan(2 ** 25);
});
