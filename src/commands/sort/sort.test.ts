import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { firstRows } from './order.ts';

function filled() {
  const server = testServer();
  server.run('rpush l 10 2 1');
  server.run('zadd z 1 b 2 a 3 c');
  server.run('mset w1 5 w2 -1 name1 one name2 two');
  server.run('hset h10 f 1');
  server.run('hset h2 f 2');
  return server;
}

test.each([
  ['l', ['1', '2', '10']],
  ['l alpha desc', ['2', '10', '1']],
  ['l limit 1 -1', ['2', '10']],
  ['l limit -5 1', ['1']],
  ['l limit 9 1', []],
  ['l by w*', ['2', '10', '1']],
  ['l by name* alpha', ['10', '1', '2']],
  ['l by h*->f', ['1', '10', '2']],
  ['l by missing*', ['1', '10', '2']],
  ['l by nosort desc limit 1 2', ['2', '10']],
  ['z by nosort desc', ['c', 'a', 'b']],
  ['l limit 0 2 get # get name* get h*->f get h* get w1', ['1', 'one', null, null, null, '2', 'two', '2', null, null]],
  ['missing', []],
  ['z', new Error("ERR One or more scores can't be converted into double")],
  ['l limit 1', new Error('ERR syntax error')],
])('SORT and SORT_RO %s', (rest, expected) => {
  const { run } = filled();
  expect([run(`sort ${rest}`), run(`sort_ro ${rest}`)]).toEqual([expected, expected]);
});

test('STORE replaces even its source, writes a missing value as empty, and deletes for an empty result', () => {
  const { run } = filled();
  expect(run('sort l get name* store l')).toBe(3);
  expect(run('lrange l 0 -1')).toEqual(['one', 'two', '']);
  expect(run('sort_ro z alpha store l')).toEqual(new Error('ERR syntax error'));
  expect([run('sort missing store l'), run('exists l')]).toEqual([0, 0]);
});

test.each(['by nosort', 'by missing* alpha'])('a set stored %s has the same order on every server', (options) => {
  const { run } = testServer();
  const members = Array.from({ length: 200 }, (_, index) => `m${index}`);
  run('sadd', 's', ...members);
  run(`sort s ${options} store l`);
  expect(run('lrange l 0 -1')).toEqual(members.sort());
});

test('a weight is a decimal number of any size, and ends at a zero byte', () => {
  const { run } = testServer();
  run('rpush', 'l', 'inf', '1e400', '+1', '', '2\0x', '1e-310', '-1e3');
  expect(run('sort l')).toEqual(['-1e3', '', '1e-310', '+1', '2\0x', '1e400', 'inf']);
  for (const weight of ['1 ', ' 1', ' ', 'nan', '0x10', '1e']) {
    run('lset', 'l', 0, weight);
    expect(run('sort l')).toBeInstanceOf(Error);
  }
});

test('a hash field that has expired counts as missing', () => {
  const { run, time } = filled();
  run('hpexpire h2 5 fields 1 f');
  time.jump(10);
  expect(run('sort l get h*->f')).toEqual([null, null, '1']);
});

test('patterns are refused to a user who may not read every key', () => {
  const { run } = filled();
  run('acl setuser narrow on nopass +@all ~l');
  run('auth narrow any');
  expect(run('sort l by nosort get #')).toEqual(['10', '2', '1']);
  for (const option of ['BY', 'GET'])
    expect(run(`sort l ${option} w*`).message).toBe(
      `ERR ${option} option of SORT denied due to insufficient ACL permissions.`,
    );
});

test('the first rows are those of a full stable sort', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30), { maxLength: 400, size: 'max' }), fc.nat(100), (weights, count) => {
      const compare = (a, b) => weights[a] - weights[b];
      expect([...firstRows(weights.length, count, compare)]).toEqual([...weights.keys()].sort(compare).slice(0, count));
    }),
    { seed: 1 },
  );
});
