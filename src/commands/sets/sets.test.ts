import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));
const words = (count) => numbers(count).map((number) => `m${number}`);
const ENCODINGS = [
  ['intset', numbers(20)],
  ['listpack', words(20)],
  ['hashtable', words(20).map((word) => word.repeat(40))],
];

test('sets behave as Sets through every encoding', () => {
  const { run } = testServer({ config: ['set-max-intset-entries 6', 'set-max-listpack-entries 4'] });
  const key = fc.constantFrom('a', 'b', 'c');
  const member = fc.constantFrom(...numbers(8), '-70000', '9223372036854775807', '01', '', 'x', 'y'.repeat(300));
  const name = fc.constantFrom('sadd', 'sadd', 'srem', 'smove', 'sinterstore', 'sunionstore', 'sdiffstore');
  const step = fc.tuple(name, key, key, key, fc.array(member, { minLength: 1, maxLength: 7 }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
      run('flushall');
      const model = { a: [], b: [], c: [] };
      for (const [name, target, left, right, members] of steps) {
        if (name === 'sadd') model[target] = [...model[target], ...members];
        if (name === 'srem') model[target] = model[target].filter((old) => !members.includes(old));
        if (name === 'sunionstore') model[target] = [...model[left], ...model[right]];
        if (name === 'sinterstore') model[target] = model[left].filter((old) => model[right].includes(old));
        if (name === 'sdiffstore') model[target] = model[left].filter((old) => !model[right].includes(old));
        if (name === 'smove' && model[left].includes(members[0])) {
          model[left] = model[left].filter((old) => old !== members[0]);
          model[target] = [...model[target], members[0]];
        }
        if (name === 'smove') run(name, left, target, members[0]);
        else run(name, target, ...(name.endsWith('store') ? [left, right] : members));
        expect(run('smembers', target).sort()).toEqual([...new Set(model[target])].sort());
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each([
  ['512 integers', numbers(512), '0', 'intset'],
  ['513 integers', numbers(512), '512', 'hashtable'],
  ['a word among 127 integers', numbers(127), 'x', 'listpack'],
  ['a word among 128 integers', numbers(128), 'x', 'hashtable'],
  ['128 words', words(128), 'm0', 'listpack'],
  ['129 words', words(128), 'x', 'hashtable'],
  ['a member of 64 bytes', ['a'], 'x'.repeat(64), 'listpack'],
  ['a member of 65 bytes', ['1'], 'x'.repeat(65), 'hashtable'],
])('a set of %s has the encoding that Redis gives it', (_, members, last, encoding) => {
  const { run } = testServer();
  run('sadd', 's', ...members);
  run('sadd', 's', last);
  expect(run('object encoding s')).toBe(encoding);
});

describe.each(ENCODINGS)('in a %s', (encoding, members) => {
  function filled() {
    const server = testServer();
    server.run('sadd', 's', ...members);
    expect(server.run('object encoding s')).toBe(encoding);
    return server;
  }

  test.each([-5, 2, 15])('SRANDMEMBER with count %i favours no member', (count) => {
    const { run } = filled();
    const tally = new Map(members.map((member) => [member, 0]));
    const rounds = Math.ceil(4000 / Math.abs(count));
    for (let i = 0; i < rounds; i++) {
      const drawn = run('srandmember', 's', count);
      expect(count < 0 ? drawn.length : new Set(drawn).size).toBe(Math.abs(count));
      for (const member of drawn) tally.set(member, tally.get(member) + 1);
    }
    expect(tally.size).toBe(20);
    expect(Math.min(...tally.values())).toBeGreaterThan(150);
    expect(Math.max(...tally.values())).toBeLessThan(250);
  });

  test('SPOP gives each member once, and propagates what it took', () => {
    const { run, effects } = filled();
    effects();
    const [one, some, rest] = [run('spop s'), run('spop s 17'), run('spop s 9')];
    expect([one, ...some, ...rest].sort()).toEqual(members.toSorted());
    expect(effects()).toEqual([`SREM s ${one}`, `SREM s ${some.join(' ')}`, 'DEL s']);
  });

  test('a copy has the same members and encoding, and a life of its own', () => {
    const { run } = filled();
    run('copy s t');
    run('del s');
    expect(run('object encoding t')).toBe(encoding);
    expect(run('smembers t').sort()).toEqual(members.toSorted());
  });

  test('SSCAN walks all members', () => {
    const { run } = filled();
    const seen = [];
    let cursor = '0';
    do {
      const [next, page] = run('sscan', 's', cursor, 'count', 3);
      seen.push(...page);
      cursor = next;
    } while (cursor !== '0');
    expect(seen.sort()).toEqual(members.toSorted());
  });

  test('SINTERCARD stops at its limit', () => {
    const { run } = filled();
    expect([0, 7, 99].map((limit) => run(`sintercard 2 s s limit ${limit}`))).toEqual([20, 7, 20]);
    expect(run('sintercard 2 s missing')).toBe(0);
  });
});

test('lazyfree-lazy-server-del turns the DEL of an emptied set into UNLINK', () => {
  const { run, effects } = testServer({ config: ['lazyfree-lazy-server-del yes'] });
  run('sadd s a');
  run('spop s 1');
  expect(effects()).toEqual(['sadd s a', 'UNLINK s']);
});

test('a count that no reply could hold is refused', () => {
  const { run } = testServer();
  run('sadd s a');
  expect(run('srandmember s -9223372036854775807')).toEqual(new Error('ERR value is out of range'));
});

test('a key of the wrong type stops a write before it changes anything', () => {
  const { run } = testServer();
  run('sadd s a');
  run('set text x');
  for (const line of ['smove s text a', 'sinterstore s missing text', 'sunionstore s s text'])
    expect(run(line).message).toMatch(/^WRONGTYPE/);
  expect(run('smembers s')).toEqual(['a']);
});

test('adding to a set that has expired starts a new one without a TTL', () => {
  const { run, time } = testServer();
  run('sadd s old');
  run('pexpire s 5');
  time.jump(10);
  run('sadd s new');
  expect([run('smembers s'), run('ttl s')]).toEqual([['new'], -1]);
});

test('a large set keeps long numbers apart from the bytes that look like their stored form', () => {
  const { run } = testServer({ config: ['set-max-intset-entries 0', 'set-max-listpack-entries 0'] });
  const members = ['123456789', '\xf1\x23\x45\x67\x89', '0012345678', '1700000000000', '12345678x'].sort();
  expect(run('sadd', 's', ...members, ...members)).toBe(members.length);
  run('restore', 'twin', 0, run('dump s'));
  expect(run('sinter s twin').sort()).toEqual(members);
  expect(run('srem s 123456789')).toBe(1);
  expect(run('spop s 3').concat(run('spop s')).sort()).toEqual(members.filter((member) => member !== '123456789'));
});
