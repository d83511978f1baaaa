import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import * as expiryHeap from './expiry-heap.ts';

const ITEMS = 700;
const changes = fc.array(fc.tuple(fc.nat(ITEMS - 1), fc.option(fc.integer({ min: 1, max: 2 ** 46 }))), {
  maxLength: 2500,
  size: 'max',
});

test('items come out in the order of their times, whatever was set and removed', () => {
  fc.assert(
    fc.property(changes, fc.nat(ITEMS), (steps, drained) => {
      const arena = new Arena();
      const items = Array.from({ length: ITEMS }, () => arena.allocateZeroed(8));
      const model = new Map<Pointer, number>();
      let heap = NULL;
      for (const [index, atMs] of steps) {
        const item = items[index];
        heap = atMs === null ? expiryHeap.remove(arena, heap, item) : expiryHeap.set(arena, heap, item, atMs);
        if (atMs === null) model.delete(item);
        else model.set(item, atMs);
      }
      expect(items.map((item) => expiryHeap.timeOf(arena, heap, item))).toEqual(items.map((item) => model.get(item)));
      const expected = [...model.values()].sort((a, b) => a - b).slice(0, drained);
      const times = expected.map(() => {
        const item = expiryHeap.firstItem(arena, heap);
        heap = expiryHeap.remove(arena, heap, item);
        return model.get(item);
      });
      expect(times).toEqual(expected);

      while (heap !== NULL) heap = expiryHeap.dispose(arena, heap, 1);
      for (const item of items) arena.free(item);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 11, numRuns: 25 },
  );
});
