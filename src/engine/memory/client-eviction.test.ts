import { expect, test } from 'vitest';
import { infoField, testServer } from '../../../test/support/test-server.ts';

function halfSent(client, bytes) {
  client.write(`*2\r\n$${bytes}\r\n${'x'.repeat(bytes)}`);
  return client;
}

test('the largest clients are closed first, and only until the rest fit', () => {
  const { run, connect } = testServer();
  const clients = [100_000, 900_000, 300_000].map((bytes) => halfSent(connect(), bytes));
  run('CONFIG SET maxmemory-clients 500000');
  expect(clients.map(({ isClosed }) => isClosed)).toEqual([false, true, false]);
  expect(infoField(run, 'evicted_clients')).toBe('1');
});

test('a percentage follows maxmemory, and is no limit without it', () => {
  const { run, connect } = testServer({ config: ['maxmemory-clients 10%'] });
  const client = halfSent(connect(), 500_000);
  run('CONFIG SET maxmemory 10mb');
  expect(client.isClosed).toBe(false);
  run('CONFIG SET maxmemory 4mb');
  expect(client.isClosed).toBe(true);
});

test('an argument that is only announced closes its client, and never evicts a key', () => {
  const { run, connect } = testServer({ config: ['maxmemory 1mb', 'maxmemory-policy allkeys-lru'] });
  const client = connect();
  run('SET k v');
  client.write(`*2\r\n$400000000\r\n${'x'.repeat(20_000)}`);
  expect(run('DBSIZE')).toBe(1);
  run('CONFIG SET maxmemory-clients 1mb');
  expect(client.isClosed).toBe(true);
});

test('CLIENT NO-EVICT spares a client', () => {
  const { client } = testServer({ config: ['maxmemory-clients 200kb'] });
  client.run('CLIENT NO-EVICT ON');
  expect(halfSent(client, 500_000).isClosed).toBe(false);
});

test('a pipeline is cut off as soon as its replies pass the limit', () => {
  const { run, connect } = testServer({ config: ['maxmemory-clients 1mb'] });
  run('SETRANGE big 100000 x');
  const greedy = connect();
  greedy.write('GET big\r\nINCR n\r\n'.repeat(100));
  expect([greedy.isClosed, Number(run('GET n')) < 12]).toEqual([true, true]);
});

test.each(['WATCH', 'SUBSCRIBE', 'PSUBSCRIBE', 'SSUBSCRIBE', 'CLIENT TRACKING ON BCAST PREFIX'])(
  'what %s holds counts until the client lets go of it',
  (command) => {
    const { engine, client, connect } = testServer({ config: ['maxmemory-clients 200kb'] });
    const follow = (follower, count) => {
      for (let i = 0; i < count; i++) follower.send(`${command} ${i}:${'x'.repeat(1000)}`);
    };
    follow(client, 50);
    client.send('RESET');
    expect(engine.memory.read().normalClientBytes).toBeLessThan(20_000);
    const greedy = connect();
    follow(greedy, 200);
    expect([greedy.isClosed, client.isClosed]).toEqual([true, false]);
    client.disconnect();
    expect(engine.connections.clientBytes).toBe(0);
  },
);
