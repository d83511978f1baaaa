import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TestLua } from '../../test/lua/run-lua.ts';
import { NOT_FOUND } from './hash-part.ts';
import { Table } from './table.ts';
import type { Value } from './values.ts';

test('a table holds what a Map holds, and its length is a border', () => {
  const objects = [new Table(), new Table()];
  const key = fc.oneof(
    fc.integer({ min: -2, max: 40 }),
    fc.string({ maxLength: 2 }),
    fc.constantFrom(true, false, 0.5, -0, 2 ** 40, ...objects),
  );
  const writes = fc.array(fc.tuple(key, fc.option(fc.integer(), { nil: undefined, freq: 3 })), {
    maxLength: 300,
    size: 'max',
  });
  const property = fc.property(writes, (steps) => {
    const table = new Table();
    const model = new Map<Value, Value>();
    for (const [k, value] of steps) {
      table.set(k, value);
      if (value === undefined) model.delete(k);
      else model.set(k, value);
    }
    for (const [k] of steps) expect(table.get(k)).toBe(model.get(k));
    const length = table.length();
    expect([length === 0 || model.has(length), model.has(length + 1)]).toEqual([true, false]);
    for (let at = table.positionAfter(undefined); at !== NOT_FOUND; at = table.positionAfter(table.keyAt(at))) {
      expect(model.delete(table.keyAt(at))).toBe(true);
    }
    expect(model.size).toBe(0);
  });
  fc.assert(property, { seed: 1 });
});

test('a list with holes has the length that PUC Lua gives it', () => {
  const source =
    'local t = {} t[1] = 1 t[2] = 2 t[4] = 4 return #t, #{1, nil, 3}, #{1, nil, 3, nil}, #{nil, nil, [3] = 3}';
  expect(new TestLua().run(source)).toEqual([4, 3, 1, 0]);
});

test('entries can be removed during a traversal', () => {
  const source =
    'local t, n = {1, 2, a = 1, b = 2, c = 3}, 0 for k in pairs(t) do t[k] = nil n = n + 1 end return n, next(t)';
  expect(new TestLua().run(source)).toEqual([5, undefined]);
});
