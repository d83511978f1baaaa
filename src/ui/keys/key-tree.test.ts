import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rowsOf } from './key-tree.ts';

const drawn = (keys: string[], isOpen: (prefix: string) => boolean) =>
  rowsOf(keys, isOpen).map(
    ({ path, labelAt, depth, folder }) =>
      `${' '.repeat(depth)}${path.slice(labelAt)}${folder ? ` (${folder.keyCount})` : ''}`,
  );

test('folders come first, numbers are in order, and no folder holds a single thing', () => {
  const keys = ['z', 'user:10', 'user:9', 'lone:key', 'app:v1:a', 'app:v1:b'];
  expect(drawn(keys, (prefix) => prefix === 'user:')).toEqual([
    'app:v1: (2)',
    'user: (2)',
    ' 9',
    ' 10',
    'lone:key',
    'z',
  ]);
});

test('with every folder open, each key has exactly one row', () => {
  const keys = fc.uniqueArray(fc.string({ unit: fc.constantFrom('a', 'b', ':'), maxLength: 5 }), { maxLength: 30 });
  const hasAll = (names: string[]) => {
    const listed = rowsOf(names, () => true).flatMap(({ folder, path }) => (folder ? [] : [path]));
    expect(listed.sort()).toEqual(names.toSorted());
  };
  fc.assert(fc.property(keys, hasAll), { seed: 1 });
});
