import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { NameIndex } from './name-index.ts';

const NAMES = ['x', 'ab', 'get', 'ping', 'aaaa', 'aaaaa', 'sort_ro', 'bf.add', 'zrangebylex', 'zrangexxlex'];

function indexOf(names) {
  const index = new NameIndex(4);
  for (const name of names) index.set(name, name);
  return (name) => index.get(Slice.of(name));
}

test('a name is found in any letter case', () => {
  const find = indexOf(NAMES);
  expect(NAMES.map(find)).toEqual(NAMES);
  expect(NAMES.map((name) => find(name.toUpperCase()))).toEqual(NAMES);
});

test('only letters have another case, and nothing may be missing or added', () => {
  const find = indexOf(NAMES);
  const others = ['', 'ge', 'get\0', 'get ', 'aaaaaa', 'sort\x7fro', 'bf\x0eadd', 'zrangeyylex'];
  expect(others.filter(find)).toEqual([]);
});

test('deleting a name keeps those that share its bucket', () => {
  const index = new NameIndex(2);
  for (const name of NAMES) index.set(name, name);
  index.delete('ping');
  expect(NAMES.filter((name) => !index.get(Slice.of(name)))).toEqual(['ping']);
});
