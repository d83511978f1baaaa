import { expect, test } from 'vitest';
import { testServer } from '../../test/support/test-server.ts';

test('EXEC runs the queue and propagates it as one transaction', () => {
  const { run, effects } = testServer();
  run('MULTI');
  expect(run('SET a 1')).toBe('QUEUED');
  run('SET b 2');
  run('GET a');
  expect(run('EXEC')).toEqual(['OK', 'OK', '1']);
  expect(effects()).toEqual(['MULTI', 'SET a 1', 'SET b 2', 'EXEC']);
});

test('a command refused while queueing aborts the transaction', () => {
  const { run } = testServer();
  run('MULTI');
  run('SET a 1');
  run('NOSUCH');
  expect(run('EXEC')).toEqual(new Error('EXECABORT Transaction discarded because of previous errors.'));
  expect(run('GET a')).toBe(null);
});

test('an error while running does not stop or undo the rest', () => {
  const { client } = testServer();
  client.write('MULTI\r\nSET a x\r\nINCR a\r\nSET b 1\r\nEXEC\r\nMGET a b\r\n');
  expect(client.read().slice(-2)).toEqual([
    ['OK', new Error('ERR value is not an integer or out of range'), 'OK'],
    ['x', '1'],
  ]);
});

test('DISCARD and RESET drop the queue', () => {
  const { run } = testServer();
  for (const end of ['DISCARD', 'RESET']) {
    run('MULTI');
    run('SET a 1');
    run(end);
    expect([run('EXEC'), run('GET a')]).toEqual([new Error('ERR EXEC without MULTI'), null]);
  }
});

function commitsAfter(setUp, interfere) {
  const server = testServer();
  server.run(setUp);
  server.time.jump(10);
  server.run('WATCH k');
  server.time.jump(100);
  server.connect().run(interfere);
  server.run('MULTI');
  return server.run('EXEC') !== null;
}

test.each([
  ['SET k 1', 'SET k 1'],
  ['SET k 1', 'DEL k'],
  ['SET k 1', 'EXPIRE k 100'],
  ['SET k 1', 'RENAME k j'],
  ['SET j 1', 'RENAME j k'],
  ['SET k 1', 'MOVE k 1'],
  ['SET k 1', 'FLUSHALL'],
  ['SET k 1', 'SWAPDB 0 1'],
  ['SET k 1 PX 50', 'PING'],
])('after %s, a watch is broken by %s', (setUp, interfere) => {
  expect(commitsAfter(setUp, interfere)).toBe(false);
});

test.each([
  ['SET k 1', 'SET k 2 NX'],
  ['SET k 1', 'PERSIST k'],
  ['SET k x', 'INCR k'],
  ['SET k 1', 'SET j 1'],
  ['SET j 1', 'FLUSHALL'],
  ['SET j 1', 'DEL k'],
  ['SET k 1 PX 1', 'GET k'],
])('after %s, a watch survives %s', (setUp, interfere) => {
  expect(commitsAfter(setUp, interfere)).toBe(true);
});

test('UNWATCH forgets a broken watch', () => {
  const { client } = testServer();
  client.write('WATCH k\r\nSET k 1\r\nUNWATCH\r\nMULTI\r\nEXEC\r\n');
  expect(client.read().at(-1)).toEqual([]);
});

test('a client whose watch is broken watches nothing more, and its EXEC still fails', () => {
  const { run } = testServer();
  run('WATCH a b');
  run('SET a 1');
  run('WATCH c');
  expect(run('CLIENT INFO')).toMatch(/flags=d .* watch=0 /);
  expect(run('INFO clients')).toMatch(/watching_clients:0\b.*total_watched_keys:0\b/s);
  run('MULTI');
  expect(run('EXEC')).toBeNull();
  run('WATCH a');
  run('MULTI');
  expect(run('EXEC')).toEqual([]);
});

test('a queue of many megabytes runs in order, with empty and large arguments whole', () => {
  const { run, client } = testServer();
  const large = 'x'.repeat(1_500_000);
  run('MULTI');
  client.write(`RPUSH list ${'y'.repeat(100)}\r\n`.repeat(12_000));
  client.read();
  client.write(
    `*5\r\n$4\r\nMSET\r\n$0\r\n\r\n$${large.length}\r\n${large}\r\n$1\r\nk\r\n$0\r\n\r\nGET ""\r\nGET k\r\n`,
  );
  client.read();
  expect(run('EXEC')).toEqual([...Array.from({ length: 12_000 }, (_, index) => index + 1), 'OK', large, '']);
});
