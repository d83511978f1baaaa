import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

/** Each runs a command and does the same to an array. */
const ACTIONS = {
  lpush(run, model, _, element) {
    expect(run('lpush', 'l', element, 'a', 'b')).toBe(model.unshift('b', 'a', element));
  },
  rpush(run, model, _, element) {
    expect(run('rpush', 'l', 'a', 'b', element)).toBe(model.push('a', 'b', element));
  },
  lpop(run, model, pick) {
    expect(run('lpop', 'l', pick % 4) ?? []).toEqual(model.splice(0, pick % 4));
  },
  rpop(run, model) {
    expect(run('rpop l 2') ?? []).toEqual(model.splice(-2).reverse());
  },
  lset(run, model, pick, element) {
    if (model.length === 0) return;
    run('lset', 'l', pick % model.length, element);
    model[pick % model.length] = element;
  },
  linsert(run, model, pick, element) {
    if (model.length === 0) return;
    const pivot = model[(pick >> 1) % model.length];
    run('linsert', 'l', pick & 1 ? 'after' : 'before', pivot, element);
    model.splice(model.indexOf(pivot) + (pick & 1), 0, element);
  },
  lrem(run, model, pick, element) {
    const count = (pick % 5) - 2;
    const found = [...model.keys()].filter((index) => model[index] === element);
    const removed = count < 0 ? found.slice(count) : found.slice(0, count || undefined);
    expect(run('lrem', 'l', count, element)).toBe(removed.length);
    for (const index of removed.reverse()) model.splice(index, 1);
  },
  ltrim(run, model, pick) {
    run('ltrim', 'l', pick % 3, -2);
    model.splice(0, model.length, ...model.slice(pick % 3, -1));
  },
  rotate(run, model) {
    run('rpoplpush l l');
    model.unshift(...model.splice(-1));
  },
  dump(run) {
    const payload = run('dump l');
    if (payload) expect(run('restore', 'l', 0, payload, 'replace')).toBe('OK');
  },
  copy(run) {
    if (run('copy l twin') === 1) run('rename twin l');
  },
};

test.each([
  [1, 0],
  [2, 0],
  [2, 1],
  [5, 0],
  [5, 2],
  [-1, 0],
  [-1, 1],
])('a list behaves as an array with list-max-listpack-size %i and list-compress-depth %i', (size, depth) => {
  const { run } = testServer({ config: [`list-max-listpack-size ${size}`, `list-compress-depth ${depth}`] });
  const long = fc.constantFrom(130, 1500, 9000).map((length) => '\xff'.repeat(length));
  const element = fc.oneof(long, fc.constantFrom('a', '', '-5000', '9223372036854775807'), fc.nat().map(String));
  const step = fc.tuple(fc.constantFrom(...Object.keys(ACTIONS), 'linsert', 'rpush'), fc.nat(), element);
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), fc.constantFrom(0, 0, 100), (steps, threshold) => {
      run('del l');
      expect(run('debug', 'quicklist-packed-threshold', threshold)).toBe('OK');
      // Half of the lists start long, since those give their end nodes room ahead.
      const model = Array.from({ length: steps.length % 2 ? 40 : 0 }, (_, i) => String(i).padEnd(2000, '.'));
      if (model.length > 0) run('lpush', 'l', ...model.toReversed());
      for (const [action, pick, text] of steps) {
        ACTIONS[action](run, model, pick, text);
        expect(run('lindex', 'l', pick % (model.length + 1))).toBe(model[pick % (model.length + 1)] ?? null);
      }
      expect(run('lrange l 0 -1')).toEqual(model);
      expect(run('rpop l 1000') ?? []).toEqual(model.reverse());
    }),
    { seed: size, numRuns: 40 },
  );
});

test.each(['lpush', 'rpush'])(
  'a queue that is fed by %s and emptied at its head takes no more and more memory',
  (push) => {
    const { run } = testServer();
    const model = Array.from({ length: 100 }, (_, serial) => `${serial}:`.padEnd(100, 'x'));
    run('rpush', 'l', ...model);
    for (let serial = 0; serial < 500; serial++) {
      const added = ['a', 'b', 'c'].map((name) => `${name}${serial}`.padEnd(100, 'x'));
      run(push, 'l', ...added);
      if (push === 'lpush') model.unshift(...added.reverse());
      else model.push(...added);
      expect(run('lpop l 3')).toEqual(model.splice(0, 3));
    }
    expect(run('lrange l 0 -1')).toEqual(model);
    expect(run('memory usage l samples 0')).toBeLessThan(16_000);
  },
);

test.each(['LPUSH', 'RPUSH'])('%s leaves no spare room in the nodes of a long list that end early', (push) => {
  const { run } = testServer();
  const elements = Array.from({ length: 200 }, (_, i) => String.fromCharCode(65 + (i % 26)).repeat(i % 2 ? 7600 : 700));
  for (const element of elements) run(push, 'list', element);
  expect(run('LRANGE', 'list', 0, -1)).toEqual(push === 'RPUSH' ? elements : elements.toReversed());
  expect(run('MEMORY', 'USAGE', 'list', 'SAMPLES', 0)).toBeLessThan(elements.join('').length * 1.07);
});

test('a quicklist becomes a listpack again only at half the limit', () => {
  const { run } = testServer({ config: ['list-max-ziplist-size 4'] });
  const after = (line) => run(line) && run('object encoding l');
  expect(['rpush l a b c d', 'rpush l e', 'rpop l 2', 'rpop l'].map(after)).toEqual([
    'listpack',
    'quicklist',
    'quicklist',
    'listpack',
  ]);
});

test.each([
  ['0 -1', 'abcd'],
  ['-3 2', 'bc'],
  ['2 1', ''],
  ['4 9', ''],
  ['0 -5', ''],
  ['-9223372036854775808 9223372036854775807', 'abcd'],
])('LRANGE and LTRIM take %s to mean "%s"', (range, kept) => {
  const { run } = testServer();
  run('rpush l a b c d');
  expect(run(`lrange l ${range}`)).toEqual([...kept]);
  run(`ltrim l ${range}`);
  expect(run('lrange l 0 -1')).toEqual([...kept]);
  expect(run('exists l')).toBe(kept === '' ? 0 : 1);
});

test.each([
  ['', 1],
  ['rank -1', 4],
  ['rank 4', null],
  ['count 0', [1, 3, 4]],
  ['rank -2 count 5', [3, 1]],
  ['count 0 maxlen 4', [1, 3]],
])('LPOS with "%s" finds %j', (options, found) => {
  const { run } = testServer({ config: ['list-max-listpack-size 2'] });
  run('rpush l a x b x x c');
  expect(run(`lpos l x ${options}`)).toEqual(found);
});

test('moving to a key of the wrong type takes nothing from the source', () => {
  const { run } = testServer();
  run('rpush l a');
  run('set text x');
  expect(run('lmove l text left left').message).toMatch(/^WRONGTYPE/);
  expect(run('lrange l 0 -1')).toEqual(['a']);
});

test('rotating a list of one element keeps its TTL', () => {
  const { run } = testServer();
  run('rpush l a');
  run('expire l 100');
  expect([run('lmove l l left right'), run('ttl l')]).toEqual(['a', 100]);
});

test('a missing key gives a null of the kind that was asked for', () => {
  const { raw } = testServer();
  expect(['lpop l', 'lpop l 1', 'lmpop 1 l left'].map((line) => raw(line))).toEqual(['$-1\r\n', '*-1\r\n', '*-1\r\n']);
});
