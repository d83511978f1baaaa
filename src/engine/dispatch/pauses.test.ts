import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

test('a write pause lets reads through, and runs the writes in order when it ends', () => {
  const { run, connect, time } = testServer();
  const [first, second] = [connect(), connect()];
  run('CLIENT PAUSE 100 WRITE');
  first.write('APPEND k a\r\nGET k\r\n');
  second.send('APPEND k b');
  time.advance(99);
  expect(run('GET k')).toBeNull();
  expect(run('INFO clients')).toContain('blocked_clients:2\r');
  expect(run(`CLIENT UNBLOCK ${first.id}`)).toBe(0);
  time.advance(1);
  expect([first.read(), second.read()]).toEqual([[1, 'a'], [2]]);
});

test('a full pause holds reads too', () => {
  const { run, client, time } = testServer();
  run('CLIENT PAUSE 50');
  expect(run('PING')).toBeUndefined();
  time.advance(50);
  expect(client.read()).toEqual(['PONG']);
});

test('a second pause neither shortens nor weakens the first', () => {
  const { run, client, time } = testServer();
  for (const line of ['MULTI', 'CLIENT PAUSE 200000 ALL', 'CLIENT PAUSE 10 WRITE', 'EXEC']) run(line);
  run('PING');
  time.advance(199_999);
  expect(client.read()).toEqual([]);
  time.advance(1);
  expect(client.read()).toEqual(['PONG']);
});

test('EXEC waits only if it has a write queued', () => {
  const { run, connect } = testServer();
  const [reader, writer] = [connect(), connect()];
  reader.write('MULTI\r\nGET k\r\n');
  writer.write('MULTI\r\nSET k 1\r\n');
  for (const client of [reader, writer]) client.read();
  run('CLIENT PAUSE 1000 WRITE');
  expect([writer.run('EXEC'), reader.run('EXEC')]).toEqual([undefined, [null]]);
  run('CLIENT UNPAUSE');
  expect(writer.read()).toEqual([['OK']]);
});

test('an expired key is hidden but kept until the pause ends', () => {
  const { run, time, effects } = testServer();
  run('SET k v PX 10');
  run('CLIENT PAUSE 1000 WRITE');
  effects();
  time.advance(500);
  expect([run('GET k'), run('DBSIZE'), effects()]).toEqual([null, 1, []]);
  time.advance(1000);
  expect(effects()).toEqual(['DEL k']);
});

test("CLIENT UNPAUSE leaves another purpose's pause in force", () => {
  const { engine, run, connect, time } = testServer();
  const writer = connect();
  engine.pauses.start('failover', 'write');
  run('CLIENT PAUSE 10 ALL');
  writer.write('GET k\r\nSET k 1\r\n');
  time.advance(10);
  run('CLIENT UNPAUSE');
  expect(writer.read()).toEqual([null]);
  engine.pauses.end('failover');
  time.settle();
  expect(writer.read()).toEqual(['OK']);
});

test('the write of a client that left during the pause never runs', () => {
  const { run, connect } = testServer();
  const writer = connect();
  run('CLIENT PAUSE 1000 WRITE');
  writer.send('SET k 1');
  writer.disconnect();
  run('CLIENT UNPAUSE');
  expect(run('GET k')).toBeNull();
});
