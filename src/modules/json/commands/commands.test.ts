import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';

function holding(text: string) {
  const server = testServer();
  server.run('JSON.SET', 'k', '$', text);
  server.effects();
  return server;
}

test.each([
  ['JSON.NUMINCRBY k $.n[*] 1', 'ERR numeric overflow'],
  ['JSON.ARRINSERT k $.* 2 0', 'ERR index out of bounds'],
  ['JSON.MSET k $.n[0] 5 new $ 1 other $.a 1', 'ERR new objects must be created at the root'],
  [`JSON.SET k $..[0] ${'['.repeat(126)}${']'.repeat(126)}`, 'ERR recursion limit exceeded'],
])('a write that fails at a later match changes nothing: %#', (line, error) => {
  const text = '{"n":[9,9223372036854775807],"m":[]}';
  const { run, effects } = holding(text);
  expect(run(line).message).toBe(error);
  expect([run('JSON.GET k'), run('DBSIZE'), effects()]).toEqual([text, 1, []]);
});

test('matches inside other matches are changed where they were found', () => {
  const { run } = holding('[[1],[[2]]]');
  expect(run('JSON.ARRINSERT k $..* 0 0')).toEqual([2, 2, null, 2, null]);
  expect(run('JSON.GET k')).toBe('[[0,1],[0,[0,2]]]');
  expect([run('JSON.DEL k $..[0,0]'), run('JSON.GET k')]).toEqual([3, '[[[2]]]']);
});

test("a legacy ARRPOP answers for the last match in Redis's order", () => {
  expect(holding('[[1],[2]]').run('JSON.ARRPOP k .*')).toBe('1');
  expect(holding('{"b":[1],"a":[2]}').run('JSON.ARRPOP k .*')).toBe('1');
});

test('setting the root keeps the TTL, also in MSET', () => {
  const { run } = holding('1');
  run('EXPIRE k 100');
  expect([run('JSON.SET k $ 2'), run('JSON.MSET k $ {} k $.a 1'), run('JSON.GET k'), run('TTL k')]).toEqual([
    'OK',
    'OK',
    '{"a":1}',
    100,
  ]);
});

test('each write raises an event of its own name, and one that changes nothing raises none', () => {
  const { run, connect } = holding('{"n":1,"a":[]}');
  const subscriber = connect();
  run('CONFIG SET notify-keyspace-events Kd');
  subscriber.run('SUBSCRIBE __keyspace@0__:k');
  for (const line of ['SET k .n 2', 'NUMINCRBY k .n 1', 'TOGGLE k $.n', 'ARRAPPEND k .a 1', 'DEL k .x', 'FORGET k'])
    run(`JSON.${line}`);
  expect(subscriber.read().map((message) => message[2])).toEqual([
    'json.set',
    'json.numincrby',
    'json.arrappend',
    'json.del',
  ]);
  expect(run('EXISTS k')).toBe(0);
});

test('the commands are in the ACL category json, and the module is listed', () => {
  const { run } = testServer();
  expect(run('ACL CAT json')).toEqual(expect.arrayContaining(['json.set', 'json.debug']));
  expect(run('MODULE LIST').flat()).toContain('ReJSON');
  expect(run('COMMAND GETKEYS JSON.MGET a b $')).toEqual(['a', 'b']);
});
