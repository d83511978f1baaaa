import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { Arena } from '../arena/arena.ts';
import { NULL } from '../arena/pointer.ts';
import { BACKWARD, FORWARD, RadixTree, TREE_BYTES } from './radix-tree.ts';

const deepKey = fc.string({ unit: fc.constantFrom('\0', 'a', 'b', '\xff'), maxLength: 5 });
const wideKey = fc.nat(255).map((byte) => `a${String.fromCharCode(byte)}`);
const key = fc.oneof(deepKey, wideKey, fc.constant('a'.repeat(300)));

test('it behaves as a sorted set of keys', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(key, key), { maxLength: 200, size: 'max' }), (steps) => {
      const arena = new Arena();
      const radix = new RadixTree(arena, 4);
      const tree = arena.allocateZeroed(TREE_BYTES);
      const keyOf = (record) => (record === NULL ? undefined : radix.keyOf(record).toString());
      const model = new Set<string>();
      const remove = (record) => {
        radix.remove(tree, record);
        arena.free(record);
      };
      for (const [toggled, probe] of steps) {
        expect(radix.create(tree, Slice.of(toggled)) === NULL).toBe(model.has(toggled));
        if (model.delete(toggled)) remove(radix.find(tree, Slice.of(toggled)));
        else model.add(toggled);
        const rising = [...model].sort();
        const seek = (direction, isInclusive) => keyOf(radix.seek(tree, Slice.of(probe), direction, isInclusive));
        expect([
          [seek(FORWARD, true), seek(FORWARD, false), seek(BACKWARD, true), seek(BACKWARD, false)],
          [keyOf(radix.first(tree)), keyOf(radix.first(tree, BACKWARD)), radix.size(tree)],
          keyOf(radix.find(tree, Slice.of(probe))),
        ]).toEqual([
          [
            rising.find((other) => other >= probe),
            rising.find((other) => other > probe),
            rising.findLast((other) => other <= probe),
            rising.findLast((other) => other < probe),
          ],
          [rising[0], rising.at(-1), model.size],
          model.has(probe) ? probe : undefined,
        ]);
      }
      while (radix.size(tree) > 0) remove(radix.first(tree));
      expect(radix.branchCount(tree)).toBe(0);
      arena.free(tree);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 60 },
  );
});
