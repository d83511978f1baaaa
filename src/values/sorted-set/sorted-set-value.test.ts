import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { Slice } from '../../protocol/slice.ts';
import { Cut } from '../../structures/rank-tree/cut.ts';
import { SortedSetType } from './sorted-set-value.ts';

const member = fc.oneof(
  fc.integer({ min: -40, max: 40 }).map(String),
  fc.nat(150).map((n) => `m\xff${n}`),
  fc.constantFrom('', 'x'.repeat(300)),
);
const score = fc.oneof(
  fc.nat(4),
  fc.double({ noNaN: true }).map((value) => value + 0),
  fc.double({ min: 0.001, max: 1e6, noNaN: true }),
  fc.constantFrom(Infinity, -Infinity, 2 ** 53, 2 ** 62, 2 ** 63),
);
const operation = fc.oneof(
  { weight: 12, arbitrary: fc.tuple(fc.constant('set'), member, score) },
  { weight: 3, arbitrary: fc.tuple(fc.constant('delete'), member) },
  { weight: 1, arbitrary: fc.tuple(fc.constant('deleteRanks'), fc.nat(), fc.nat(6)) },
  { weight: 2, arbitrary: fc.tuple(fc.constant('cut'), score, fc.boolean()) },
);

function inOrder(model) {
  return [...model].sort(([a, aScore], [b, bScore]) => (aScore === bScore ? (a < b ? -1 : 1) : aScore - bScore));
}

function apply(set, model, [kind, first, second]) {
  if (kind === 'set') {
    const found = set.find(Slice.of(first));
    expect(found?.score()).toBe(model.get(first));
    if (found) set.rescoreFound(Slice.of(first), second);
    else set.add(Slice.of(first), second);
    model.set(first, second);
  } else if (kind === 'delete') {
    expect(set.delete(Slice.of(first))).toBe(model.delete(first));
  } else if (kind === 'deleteRanks') {
    const start = first % (model.size + 1);
    const doomed = inOrder(model).slice(start, start + second);
    set.deleteRanks(start, doomed.length);
    for (const [name] of doomed) model.delete(name);
  } else {
    const before = [...model.values()].filter((value) => value < first || (second && value === first));
    expect(set.countBefore(new Cut(first, undefined, second))).toBe(before.length);
  }
}

function expectSame(set, model) {
  const expected = inOrder(model);
  const forwards = [];
  set.forEach((name, value) => void forwards.push([name.toString(), value]));
  expect(forwards).toEqual(expected);
  const backwards = [];
  set.forEachPlace((place) => backwards.unshift(set.atPlace(place).member().toString()));
  const names = expected.map(([name]) => name);
  expect(backwards).toEqual(names);
  expect(names.map((_, rank) => set.at(rank).member().toString())).toEqual(names);
  expect(names.map((name) => set.rankOf(Slice.of(name)))).toEqual([...names.keys()]);
}

test.each([
  ['a listpack', 1000],
  ['a skiplist', 0],
  ['a set that changes its encoding', 20],
])('%s and its copy behave as a sorted array', (_, entries) => {
  const { engine } = testServer({ config: [`zset-max-listpack-entries ${entries}`, 'zset-max-listpack-value 1000'] });
  const [db] = engine.keyspace.databases;
  const property = fc.property(fc.array(operation, { maxLength: 400, size: 'max' }), (operations) => {
    const set = db.draft(SortedSetType);
    const model = new Map();
    for (const each of operations) apply(set, model, each);
    expectSame(set, model);
    const copy = db.draftCopy(set);
    expectSame(copy, model);
    expect(copy.encoding).toBe(set.encoding);
    engine.keyspace.gate.openValues.clear();
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
});
