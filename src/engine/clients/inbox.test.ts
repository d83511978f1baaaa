import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { Block } from '../../protocol/block.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';

const CLIENTS = 3;

/** Enough keys and members for them to be prefetched. */
function largeServer() {
  const server = testServer();
  const members = Array.from({ length: 600 }, (_, index) => `m${index}`);
  server.run('MSET', ...Array.from({ length: 9000 }, (_, index) => [`key:${index}`, index]).flat());
  for (let client = 0; client < CLIENTS; client++) {
    server.run('SADD', `set${client}`, ...members);
    server.run('HSET', `hash${client}`, ...members, ...members);
    server.run('ZADD', `zset${client}`, ...members.flatMap((member) => [1, member]));
  }
  return { ...server, clients: Array.from({ length: CLIENTS }, () => server.connect()) };
}

/** Each client keeps to keys of its own, so its replies do not depend on when the others run. */
const REQUESTS = [
  (own, n) => encodeCommand(['SET', `a${own}`, 'v'.repeat(n * 7)]),
  (own, n) => encodeCommand(['MGET', `a${own}`, ...Array(n * 3).fill(`key:${n}`)]),
  (own, n) => encodeCommand([n % 2 ? 'SADD' : 'SREM', `set${own}`, `m${n >> 1}`]),
  (own, n) => encodeCommand(['HINCRBY', `hash${own}`, `n${n}`, 1]),
  (own, n) => encodeCommand(['ZADD', `zset${own}`, 'CH', n, `m${n >> 2}`]),
  (own) => encodeCommand(['EVAL', 'return redis.call("incr", KEYS[1])', 1, `n${own}`]),
  (own) => Buffer.concat([['MULTI'], ['APPEND', `a${own}`, 'x'], ['EXEC']].map(encodeCommand)),
  (own) => Buffer.from(`STRLEN a${own}\r\n\r\n`),
  (own, n) => encodeCommand([['SADD'], ['NOSUCH', 'a'], ['EVAL', '', 99], ['ZADD', `zset${own}`]][n % 4]),
];

test('requests that many clients send in one turn, split anywhere, are answered as if sent one by one', () => {
  const together = largeServer();
  const alone = largeServer();
  const request = fc.tuple(fc.constantFrom(...REQUESTS), fc.nat(200));
  const pipelines = fc.array(fc.array(request, { maxLength: 90, size: 'max' }), { minLength: 3, maxLength: CLIENTS });
  const property = fc.property(
    pipelines,
    fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1 }),
    (sent, sizes) => {
      const frames = sent.map((requests, own) => requests.map(([make, n]) => make(own, n)));
      const inputs = frames.map((each) => Buffer.concat(each));
      for (let read = 0; inputs.some(({ length }) => length > 0); read++) {
        const own = read % CLIENTS;
        const size = sizes[read % sizes.length] + (read >> 2);
        if (inputs[own].length > 0) together.clients[own].deliver(inputs[own].subarray(0, size));
        inputs[own] = inputs[own].subarray(size);
        if (read % 7 === 6) together.time.settle();
      }
      together.time.settle();
      for (const [own, client] of alone.clients.entries()) {
        for (const frame of frames[own]) client.write(frame);
        expect(together.clients[own].readRaw()).toBe(client.readRaw());
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a request that waits in the inbox still runs when its client stops sending', () => {
  const { connect, time } = testServer();
  const client = connect();
  client.deliver(encodeCommand(['ECHO', 'last']));
  client.connection.inputEnded();
  time.settle();
  expect([client.read(), client.isClosed]).toEqual([['last'], true]);
});

test('requests behind one that blocks keep their bytes while other clients use the inbox', () => {
  const { connect, run } = testServer();
  const client = connect();
  client.write(
    Buffer.concat(
      [
        ['BLPOP', 'list', 0],
        ['ECHO', 'mine'],
      ].map(encodeCommand),
    ),
  );
  run('SET', 'other', 'x'.repeat(100));
  run('RPUSH list element');
  expect(client.read()).toEqual([['list', 'element'], 'mine']);
});

test('RESET in a pipeline brings back the limits for clients that have not logged in', () => {
  const { connect } = testServer({ config: ['requirepass secret'] });
  const client = connect();
  client.run('AUTH secret');
  client.write(Buffer.concat([['RESET'], ['DEL', ...Array(20).fill('a')]].map(encodeCommand)));
  expect(client.readRaw()).toBe('+RESET\r\n-ERR Protocol error: unauthenticated multibulk length\r\n');
});

test('a key that was prefetched may go, move or change its size before its turn', () => {
  const together = largeServer();
  const alone = largeServer();
  const key = fc.nat(5).map((index) => `key:${index}`);
  const command = fc.oneof(
    fc.tuple(fc.constantFrom('GET', 'DEL', 'INCR'), key),
    fc.tuple(fc.constantFrom('RENAME', 'COPY', 'MGET'), key, key),
    fc.tuple(fc.constant('SET'), key, fc.string({ maxLength: 200, size: 'max' })),
  );
  const property = fc.property(fc.array(command, { minLength: 30, maxLength: 60 }), (commands) => {
    const frames = commands.map(encodeCommand);
    together.clients[0].write(Buffer.concat(frames));
    for (const frame of frames) alone.clients[0].write(frame);
    expect(together.clients[0].readRaw()).toBe(alone.clients[0].readRaw());
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a key that was prefetched is found where compaction has moved it', () => {
  const { clients, engine, run, time } = largeServer();
  const keys = Array.from({ length: 50 }, (_, index) => `moved:${index}`);
  const fillers = Array.from({ length: 4000 }, (_, index) => `filler:${index}`);
  run('MSET', ...[...fillers, ...keys].flatMap((key) => [key, 'v'.repeat(100)]));
  run('MGET', ...keys);
  run('EVAL', "for _, key in ipairs(ARGV) do redis.call('del', key) end", 0, ...fillers);
  run('MEMORY PURGE');
  time.advance(1000);
  expect(engine.keyspace.gate.store.arena.relocations.moves).toBeGreaterThanOrEqual(keys.length);
  // A request that is read alone is not prefetched again.
  for (const key of keys) clients[0].run('APPEND', key, '!');
  expect(run('MGET', ...keys)).toEqual(keys.map(() => `${'v'.repeat(100)}!`));
});

test('a lone client of a busy server is answered at once, until another sends something', () => {
  const { connect, time } = testServer();
  const [lone, other] = [connect(), connect()];
  const isAnsweredAtOnce = (client) => {
    const request = encodeCommand(['PING']);
    client.connection.receive(new Block(request), 0, request.length, true);
    const early = client.read();
    time.settle();
    expect([...early, ...client.read()]).toEqual(['PONG']);
    return early.length > 0;
  };
  const answers = Array.from({ length: 400 }, () => isAnsweredAtOnce(lone));
  expect([answers[100], answers[399]]).toEqual([false, true]);
  expect([isAnsweredAtOnce(other), isAnsweredAtOnce(lone)]).toEqual([false, false]);
});
