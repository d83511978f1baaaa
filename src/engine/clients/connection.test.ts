import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';

const MB = 1024 * 1024;

test('a pipeline that arrives a byte at a time is answered in order', () => {
  const { client } = testServer();
  for (const byte of `${encodeCommand(['SET', 'k', 'value'])}GET k\r\n${encodeCommand(['PING'])}`) client.write(byte);
  expect(client.read()).toEqual(['OK', 'value', 'PONG']);
});

test('a malformed frame gets an error after the replies before it, and closes only that client', () => {
  const { client, connect } = testServer();
  client.write('SET a 1\r\n*1\r\n$x\r\nSET a 2\r\n');
  expect(client.read()).toEqual(['OK', new Error('ERR Protocol error: invalid bulk length')]);
  expect(client.isClosed).toBe(true);
  expect(connect().run('GET a')).toBe('1');
});

test('an announced length reserves nothing', () => {
  const { client } = testServer();
  client.write('*2147483647\r\n$536870912\r\nabc');
  expect(client.connection.requests.query.bytes.capacity).toBeLessThan(4096);
});

test.each(['POST / HTTP/1.1\r\n', 'GET / HTTP/1.1\r\nHost: localhost\r\n'])(
  'an HTTP request %j runs none of its body',
  (head) => {
    const { client, connect } = testServer();
    client.write(`${head}\r\nSET a 1\r\n`);
    expect([client.isClosed, client.read()]).toEqual([true, []]);
    expect(connect().run('DBSIZE')).toBe(0);
  },
);

test('input past client-query-buffer-limit closes the client, queued commands included', () => {
  const { client, connect } = testServer({ config: ['client-query-buffer-limit 1mb'] });
  client.write(`*1\r\n$${2 * MB}\r\n${'x'.repeat(MB + 1)}`);
  expect(client.isClosed).toBe(true);
  const other = connect();
  other.run('MULTI');
  for (let i = 0; i < 3; i++) other.send('SET', 'k', 'x'.repeat(MB / 2));
  expect(other.isClosed).toBe(true);
});

test('a client past maxclients is told so and closed', () => {
  const { connect, time, run } = testServer({ config: ['maxclients 1'] });
  const late = connect();
  time.settle();
  expect([late.read(), late.isClosed]).toEqual([[new Error('ERR max number of clients reached')], true]);
  expect(run('PING')).toBe('PONG');
});

function stalledReader(config = []) {
  const server = testServer({ config });
  server.run('SET', 'big', 'x'.repeat(8 * MB));
  const reader = server.connect();
  reader.isStalled = true;
  reader.write(`${'GET big\r\n'.repeat(10)}SET done 1\r\n`);
  return { ...server, reader };
}

test('a client that does not read has its commands wait, until it does', () => {
  const { reader, run } = stalledReader();
  expect(run('GET done')).toBe(null);
  expect(reader.connection.unsentBytes).toBeLessThan(73 * MB);
  reader.drain();
  expect(run('GET done')).toBe('1');
  expect(reader.read()).toHaveLength(11);
});

test('a buffer that the transport has kept is written to again only once it is sent', () => {
  const { connect, run } = testServer();
  run('MSET', 'a', 'a'.repeat(MB), 'b', 'b'.repeat(MB));
  const kept = [];
  const client = connect({
    write(bytes, length) {
      this.unsentBytes += length;
      return kept.push(bytes) > 0;
    },
  });
  client.send('GET a');
  client.send('GET b');
  expect(kept.map((bytes) => bytes.toString('latin1', 100, 101))).toEqual(['a', 'b']);
  client.drain();
  client.send('GET a');
  expect(kept[2]).toBe(kept[1]);
});

test('commands that were waiting still run if their client closes', () => {
  const { reader, run } = stalledReader();
  reader.disconnect();
  expect([run('GET done'), reader.isClosed]).toEqual(['1', true]);
});

test('with an output limit, a client that does not read is closed instead', () => {
  expect(stalledReader(['client-output-buffer-limit normal 20mb 0 0']).reader.isClosed).toBe(true);
});

test('a client that has finished sending still gets its replies', () => {
  const { reader, time } = stalledReader();
  reader.connection.inputEnded();
  time.settle();
  expect(reader.isClosed).toBe(false);
  reader.drain();
  expect([reader.read().length, reader.isClosed]).toEqual([11, true]);
});

test('QUIT answers and runs nothing after it', () => {
  const { client, connect } = testServer();
  client.write('QUIT\r\nSET a 1\r\n');
  expect([client.read(), client.isClosed, connect().run('GET a')]).toEqual([['OK'], true, null]);
});

test('looking ahead in a pipeline on a large database changes no reply', () => {
  const { client, run } = testServer({ replays: false });
  run('DEBUG POPULATE 10000 key 50');
  run('SET counter 5');
  const gets = Array.from({ length: 100 }, (_, i) => encodeCommand(['GETRANGE', `key:${i * 200}`, 0, 5])).join('');
  client.write(`${gets}${encodeCommand(['INCR', 'counter'])}${encodeCommand(['FLUSHALL'])}PING\r\n*1\r\n$x\r\n`);
  expect(client.read()).toEqual([
    ...Array.from({ length: 100 }, (_, i) => (i < 50 ? 'value:' : '')),
    ...[6, 'OK', 'PONG', new Error('ERR Protocol error: invalid bulk length')],
  ]);
});

test('the backlog of a client that has closed runs in slices, with other clients between them', () => {
  const { client, reader, run, time } = stalledReader();
  reader.write('INCR n\r\n'.repeat(50_000));
  reader.connection.peerGone();
  client.deliver('GET n\r\n');
  time.turn();
  expect(Number(client.read()[0])).toBeLessThan(25_000);
  time.settle();
  expect([run('GET n'), reader.isClosed]).toEqual(['50000', true]);
});

test('a client that has not logged in is closed if it lets errors pile up', () => {
  const { connect } = testServer({ config: ['requirepass secret'] });
  const [stranger, member] = [connect(), connect()];
  member.run('AUTH secret');
  for (const client of [stranger, member]) {
    client.isStalled = true;
    client.write('NOSUCH\r\nGET\r\n'.repeat(5000));
  }
  expect([stranger.isClosed, member.isClosed]).toEqual([true, false]);
});
