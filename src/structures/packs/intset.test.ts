import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toInt64 } from '../../protocol/integer.ts';
import { Arena } from '../arena/arena.ts';
import { byteOffset } from '../arena/pointer.ts';
import * as intset from './intset.ts';

const nearBoundary = fc
  .tuple(fc.constantFrom(0n, 15n, 31n, 32n, 53n, 63n), fc.bigInt({ min: -2n, max: 1n }), fc.constantFrom(1n, -1n))
  .map(([power, offset, sign]) => toInt64(BigInt.asIntN(64, sign * 2n ** power + offset)));

test('it behaves as a sorted set of integers', () => {
  fc.assert(
    fc.property(fc.array(nearBoundary, { maxLength: 60, size: 'max' }), (toggled) => {
      const arena = new Arena();
      let set = intset.create(arena);
      const model = new Set();
      for (const value of toggled) {
        const index = intset.search(arena, set, value);
        expect(index >= 0).toBe(model.has(value));
        set = index < 0 ? intset.insert(arena, set, ~index, value) : intset.remove(arena, set, index);
        if (!model.delete(value)) model.add(value);
      }
      const contents = Array.from({ length: intset.count(arena, set) }, (_, index) => intset.get(arena, set, index));
      expect(contents).toEqual([...model].sort((a, b) => (a < b ? -1 : 1)));
      arena.free(set);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("its bytes are Redis's", () => {
  const arena = new Arena();
  const set = intset.insert(arena, intset.insert(arena, intset.create(arena), 0, -2), 1, 65_536);
  const start = byteOffset(set);
  expect(arena.block(set).bytes.toString('hex', start, start + intset.byteLength(arena, set))).toBe(
    '0400000002000000feffffff00000100',
  );
});
