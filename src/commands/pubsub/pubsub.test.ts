import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { EffectLog } from '../../engine/effects/effect-log.ts';
import { TO_REPLICAS } from '../../engine/effects/effects.ts';

function serverWithSubscriber(lines, config = []) {
  const server = testServer({ config });
  const subscriber = server.connect();
  for (const line of lines) subscriber.send(line);
  return { ...server, subscriber, confirmations: subscriber.read() };
}

test('channels and patterns are counted together, and shard channels apart', () => {
  const lines = ['SUBSCRIBE a a', 'PSUBSCRIBE a*', 'SSUBSCRIBE a', 'UNSUBSCRIBE', 'UNSUBSCRIBE', 'SUNSUBSCRIBE b'];
  expect(serverWithSubscriber(lines).confirmations.map(String)).toEqual([
    ...['subscribe,a,1', 'subscribe,a,1', 'psubscribe,a*,2', 'ssubscribe,a,1'],
    ...['unsubscribe,a,1', 'unsubscribe,,1', 'sunsubscribe,b,1'],
  ]);
});

test('a message reaches each subscription that matches', () => {
  const { run, subscriber } = serverWithSubscriber(['SUBSCRIBE a', 'PSUBSCRIBE * b*', 'SSUBSCRIBE a']);
  expect([run('PUBLISH', 'a', '\xff\r\n'), run('SPUBLISH a x'), run('PUBLISH "" x')]).toEqual([2, 1, 0]);
  expect(subscriber.read()).toEqual([
    ['message', 'a', '\xff\r\n'],
    ['pmessage', '*', 'a', '\xff\r\n'],
    ['smessage', 'a', 'x'],
  ]);
});

test('a RESP2 subscriber may send only what it can tell from a message', () => {
  const { subscriber } = serverWithSubscriber(['SUBSCRIBE a']);
  expect(subscriber.run('GET a').message).toMatch(/^ERR Can't execute 'get': only /);
  expect(['PING', 'RESET', 'GET a'].map((line) => subscriber.run(line))).toEqual([['pong', ''], 'RESET', null]);
});

test("a RESP3 client's message to itself follows the whole reply", () => {
  const { subscriber } = serverWithSubscriber(['HELLO 3', 'SUBSCRIBE a', 'MULTI', 'PUBLISH a x', 'GET a']);
  expect(subscriber.raw('EXEC')).toBe('*2\r\n:1\r\n_\r\n>3\r\n$7\r\nmessage\r\n$1\r\na\r\n$1\r\nx\r\n');
});

test('CLIENT REPLY OFF does not silence a confirmation', () => {
  expect(serverWithSubscriber(['CLIENT REPLY OFF', 'SUBSCRIBE a']).confirmations).toEqual([['subscribe', 'a', 1]]);
});

test('PUBSUB shows subscriptions until their client leaves', () => {
  const { run, subscriber } = serverWithSubscriber(['SUBSCRIBE a b', 'PSUBSCRIBE *', 'SSUBSCRIBE s']);
  const look = () => ['CHANNELS a*', 'NUMSUB b s', 'NUMPAT', 'SHARDCHANNELS'].map((line) => run(`PUBSUB ${line}`));
  expect(look()).toEqual([['a'], ['b', 1, 's', 0], 1, ['s']]);
  expect(run('CLIENT LIST')).toContain(' sub=2 psub=1 ssub=1 ');
  subscriber.disconnect();
  expect(look()).toEqual([[], ['b', 0, 's', 0], 0, []]);
});

test('a subscriber is closed as soon as it passes its output limit, even within one transaction', () => {
  const { run, subscriber } = serverWithSubscriber(['SUBSCRIBE a'], ['client-output-buffer-limit pubsub 250kb 0 0']);
  run('MULTI');
  for (let i = 0; i < 4; i++) run('PUBLISH', 'a', 'x'.repeat(100_000));
  expect([run('EXEC'), subscriber.isClosed]).toEqual([[1, 1, 1, 0], true]);
});

test('a message goes to replicas and not to the AOF', () => {
  const { run, engine, effects } = testServer();
  const replica = new EffectLog(TO_REPLICAS);
  engine.effects.attach(replica);
  run('PUBLISH a x');
  expect(String(replica.buffer.contents())).toContain('PUBLISH');
  expect(effects()).toEqual([]);
});

test('keyspace events of the chosen classes are published on the chosen channels', () => {
  const { run, subscriber } = serverWithSubscriber(['PSUBSCRIBE *'], ['notify-keyspace-events KEg']);
  for (const line of [
    'SELECT 3',
    'SET a 1',
    'DEL a',
    'CONFIG SET notify-keyspace-events E$m',
    'GET a',
    'SET a 1',
    'DEL a',
  ])
    run(line);
  expect(subscriber.read().map((message) => message.slice(2).join(' '))).toEqual([
    ...['__keyspace@3__:a del', '__keyevent@3__:del a', '__keyevent@3__:keymiss a', '__keyevent@3__:set a'],
  ]);
});

test('keyspace events cost nothing without a subscriber', () => {
  const { engine, subscriber } = serverWithSubscriber(['SUBSCRIBE a'], ['notify-keyspace-events KEA']);
  expect(engine.keyspace.gate.keyEvent.isHeard).toBe(true);
  subscriber.disconnect();
  expect(engine.keyspace.gate.keyEvent.isHeard).toBe(false);
});

test.each([
  ['KA', 'AK'],
  ['Elg$', 'g$lE'],
  ['mEnKz', 'znKEm'],
])('notify-keyspace-events %s is shown as %s', (letters, shown) => {
  const { run } = testServer({ config: [`notify-keyspace-events ${letters}`] });
  expect(run('CONFIG GET notify-keyspace-events')[1]).toBe(shown);
});

test("a turn's replies leave before its pushes", () => {
  const { connect } = testServer();
  const order = [];
  const [subscriber, publisher] = ['subscriber', 'publisher'].map((name) =>
    connect({ write: () => order.push(name) < 0 }),
  );
  subscriber.send('SUBSCRIBE a');
  order.length = 0;
  publisher.send('PUBLISH a x');
  expect(order).toEqual(['publisher', 'subscriber']);
});

test('past maxmemory a client can leave a channel, but join none', () => {
  const { run, connect } = testServer();
  const subscriber = connect();
  subscriber.run('SUBSCRIBE a');
  run('CONFIG SET maxmemory 1');
  expect(String(subscriber.run('SUBSCRIBE b'))).toContain('OOM');
  expect(subscriber.run('UNSUBSCRIBE a')).toEqual(['unsubscribe', 'a', 0]);
});
