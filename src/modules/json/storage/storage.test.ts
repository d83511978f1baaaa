import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';
import { Random } from '../../../structures/random.ts';

// The model keeps an object as a Map, which holds any name in the order of insertion.
const textOf = (value) =>
  value instanceof Map
    ? `{${[...value].map(([name, member]) => `"${name}":${textOf(member)}`)}}`
    : Array.isArray(value)
      ? `[${value.map(textOf)}]`
      : JSON.stringify(value);

function removeMember(object, name) {
  const entries = [...object];
  entries[entries.findIndex(([each]) => each === name)] = entries.at(-1);
  object.clear();
  for (const [each, member] of entries.slice(0, -1)) object.set(each, member);
}

test.each([1, 2])('random edits give what they give in a plain model, with seed %i', (seed) => {
  const { run, engine } = testServer();
  const random = new Random(seed, 2, 3);
  const pick = (choices) => choices[random.below(choices.length)];
  const name = () => `k${random.below(300)}${random.below(100) === 0 ? 'n'.repeat(1400) : ''}`;
  const scalar = () => pick([null, true, 1, random.below(1e9), 0.5, 'x\n'.repeat(random.below(30) ? 2 : 700), 'plain']);
  const anyValue = (depth) => {
    const length = depth === 0 ? 0 : pick([0, 1, 3, 3, 200]);
    const inner = () => anyValue(length > 3 ? 0 : depth - 1);
    if (length === 0) return scalar();
    return random.below(2) ? Array.from({ length }, inner) : new Map(Array.from({ length }, () => [name(), inner()]));
  };
  const model = new Map<string, unknown>([
    ['long', Array.from({ length: 5000 }, (_, i) => i)],
    ['wide', new Map()],
    ['short', []],
  ]);
  run('JSON.SET', 'k', '$', textOf(model));

  for (let round = 1; round <= 800; round++) {
    const top = pick([...model.keys()]);
    let [path, target] = [`$.${top}`, model.get(top)];
    while (random.below(3) === 0) {
      const [key, inner] = pick([...target.entries()]) ?? [];
      if (!(inner instanceof Map || Array.isArray(inner))) break;
      [path, target] = [`${path}[${JSON.stringify(key)}]`, inner];
    }
    const value = anyValue(2);
    if (target instanceof Map) {
      const key = random.below(2) && target.size > 0 ? pick([...target.keys()]) : name();
      if (random.below(round % 400 < 250 ? 5 : 1) === 0) {
        expect(run('JSON.DEL', 'k', `${path}.${key}`)).toBe(Number(target.has(key)));
        if (target.has(key)) removeMember(target, key);
      } else if (typeof target.get(key) === 'string') {
        run('JSON.STRAPPEND', 'k', `${path}.${key}`, `"${'y'.repeat(500)}"`);
        target.set(key, target.get(key) + 'y'.repeat(500));
      } else {
        run('JSON.SET', 'k', `${path}.${key}`, textOf(value));
        target.set(key, value);
      }
    } else {
      const at = random.below(target.length + 1);
      const choice = at === target.length ? 0 : random.below(5);
      if (choice <= 1) {
        const values = [value, ...Array.from({ length: pick([0, 0, 0, 300]) }, () => 7)];
        run('JSON.ARRINSERT', 'k', path, at, ...values.map(textOf));
        target.splice(at, 0, ...values);
      } else if (choice === 2) {
        expect(run('JSON.ARRPOP', 'k', path, at)).toEqual([textOf(target.splice(at, 1)[0])]);
      } else if (choice === 3 || random.below(8) > 0) {
        run('JSON.SET', 'k', `${path}[${at}]`, textOf(value));
        target[at] = value;
      } else {
        run('JSON.ARRTRIM', 'k', path, at >> 2, at);
        target.splice(0, target.length, ...target.slice(at >> 2, at + 1));
      }
    }
    if (round % 100 === 0) expect(run('JSON.GET k') === textOf(model), `after ${round} edits`).toBe(true);
  }

  const { gate } = engine.keyspace;
  while (gate.reclaimer.step());
  const [counted, before] = [run('JSON.DEBUG MEMORY k'), gate.store.arena.usedBytes];
  run('JSON.SET k $ 0');
  while (gate.reclaimer.step());
  expect(before - gate.store.arena.usedBytes).toBe(counted - run('JSON.DEBUG MEMORY k'));
});

test('an array that is emptied gives its memory back, and can be filled again', () => {
  const { run } = testServer();
  run('JSON.SET', 'k', '$', JSON.stringify({ a: Array.from({ length: 20_000 }, (_, i) => i % 100) }));
  expect(run('JSON.DEL k $.a[?(@>0)]')).toBe(19_800);
  expect(run('JSON.DEBUG MEMORY k')).toBeLessThan(1000);
  expect([run('JSON.ARRTRIM k .a 1 0'), run('JSON.ARRAPPEND k .a 1'), run('JSON.GET k')]).toEqual([0, 1, '{"a":[1]}']);
});

test('an object of a few long members takes more, and finds none that it lacks', () => {
  const { run } = testServer();
  run('JSON.SET', 'k', '$', JSON.stringify({ a: 'x'.repeat(700), b: 'x'.repeat(700) }));
  for (let i = 0; i < 20; i++) expect([run(`JSON.SET k $.m${i} 1`), run('JSON.GET k $.none')]).toEqual(['OK', '[]']);
});

test('of repeated names in a big object, the first keeps its place and takes the last value', () => {
  const { run } = testServer();
  const members = Array.from({ length: 900 }, (_, i) => `"k${i % 400}":${i % 50 ? i : `"${'x'.repeat(2000)}"`}`);
  run('JSON.SET', 'k', '$', `{${members}}`);
  expect(run('JSON.GET k')).toBe(JSON.stringify(JSON.parse(`{${members}}`)));
});

test('a big document is freed in slices', () => {
  const { run, engine } = testServer();
  run('JSON.SET', 'k', '$', JSON.stringify(Array.from({ length: 100_000 }, () => 1)));
  const { reclaimer } = engine.keyspace.gate;
  run('JSON.SET k $ 1');
  while (reclaimer.step());
  expect(reclaimer.freedObjects, 'values that had to wait').toBe(1);
});
