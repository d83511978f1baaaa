import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

/** A server with one blocked client for each command. */
function serverWith(...lines) {
  const server = testServer();
  const waiting = lines.map((line) => {
    const client = server.connect();
    expect(client.run(line)).toBeUndefined();
    return client;
  });
  return { ...server, waiting, replies: () => waiting.map((client) => client.read()[0]) };
}

test('clients are served in order of arrival, and the effects are plain pops', () => {
  const { run, replies, effects } = serverWith('brpop l 0', 'blmpop 0 2 k l left count 5', 'blpop l 0');
  expect(run('rpush l a b c')).toBe(3);
  expect(replies()).toEqual([['l', 'c'], ['l', ['a', 'b']], undefined]);
  expect(effects()).toEqual(['rpush l a b c', 'RPOP l', 'LPOP l 2']);
});

test('a client that names a key twice is served once', () => {
  const { run, replies, engine } = serverWith('blpop l k l 0');
  run('rpush l a b');
  expect([replies(), run('llen l'), engine.blocking.keys.size]).toEqual([[['l', 'a']], 1, 0]);
});

test('a client that has gone takes no element', () => {
  const { run, replies, waiting } = serverWith('blpop l 0', 'blpop l 0', 'blpop l 0');
  waiting[0].disconnect();
  run('client', 'kill', 'id', waiting[1].id);
  run('rpush l a b');
  expect(replies()).toEqual([undefined, undefined, ['l', 'a']]);
  expect(run('lrange l 0 -1')).toEqual(['b']);
});

test('a fractional timeout ends the wait, and what was pipelined behind it runs', () => {
  const { time, waiting } = serverWith('blpop l 0.05');
  waiting[0].send('ping');
  time.advance(49);
  expect(waiting[0].readRaw()).toBe('');
  time.advance(2);
  expect(waiting[0].readRaw()).toBe('*-1\r\n+PONG\r\n');
});

test('CLIENT UNBLOCK ends a wait as a timeout or with an error', () => {
  const { run, replies, waiting } = serverWith('blpop l 0', 'blpop l 0');
  expect(run('client', 'unblock', waiting[0].id)).toBe(1);
  expect(run('client', 'unblock', waiting[1].id, 'error')).toBe(1);
  expect(replies()).toEqual([null, new Error('UNBLOCKED client unblocked via CLIENT UNBLOCK')]);
  run('rpush l a');
  expect(run('llen l')).toBe(1);
});

test('an element passes down a chain of moves, and once round a circle', () => {
  const { run, replies, effects } = serverWith('brpoplpush c a 0', 'blmove b c left left 0', 'brpoplpush a b 0');
  run('rpush a x');
  expect(replies()).toEqual(['x', 'x', 'x']);
  expect(effects()).toEqual(['rpush a x', 'RPOPLPUSH a b', 'LMOVE b c left left', 'RPOPLPUSH c a']);
});

test('a move to a key of the wrong type fails, and leaves the element to the next client', () => {
  const { run, replies } = serverWith('brpoplpush l text 0', 'blpop l 0');
  run('set text x');
  run('rpush l a');
  expect(replies()).toEqual([expect.any(Error), ['l', 'a']]);
});

test.each([
  ['RENAME', ['rpush k a', 'rename k l']],
  ['COPY', ['rpush k a', 'copy k l']],
  ['MOVE', ['select 1', 'rpush l a', 'move l 0']],
  ['SWAPDB', ['select 1', 'rpush l a', 'swapdb 0 1']],
  ['a push after a value of another type', ['set l x', 'del l', 'rpush l a']],
  ['only the outcome of a transaction', ['multi', 'rpush l gone', 'del l', 'rpush l a', 'exec']],
])('%s wakes a client', (_, lines) => {
  const { run, replies } = serverWith('blpop l 0');
  for (const line of lines) {
    expect(replies()).toEqual([undefined]);
    run(line);
  }
  expect(replies()).toEqual([['l', 'a']]);
});

test('a client whose key gets ready as a pause begins is served when it ends', () => {
  const { run, replies, engine, time } = serverWith('blpop l 0');
  for (const line of ['multi', 'rpush l a', 'client pause 100 write', 'exec']) run(line);
  expect([replies(), run('llen l')]).toEqual([[undefined], 1]);
  time.advance(300);
  expect([replies(), engine.blocking.keys.size, engine.blocking.clientCount]).toEqual([[['l', 'a']], 0, 0]);
});

test('inside a transaction nothing blocks', () => {
  const { run, raw } = testServer();
  for (const line of ['multi', 'blpop l 0', 'brpoplpush l k 0']) run(line);
  expect(raw('exec')).toBe('*2\r\n*-1\r\n$-1\r\n');
});
