import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createServer } from '../../../test/support/embedded-server.ts';
import { freePort } from '../../../test/support/server-process.ts';

async function start(config = {}) {
  const server = await createServer({ rest: true, config });
  onTestFinished(() => server.close());
  const send = (path, body?, { headers = {}, ...init } = {}) =>
    fetch(server.restUrl + path, {
      method: body === undefined ? 'GET' : 'POST',
      body: Array.isArray(body) ? JSON.stringify(body) : body,
      headers: { Authorization: `Bearer ${server.restToken}`, ...headers },
      ...init,
    });
  const ask = async (...request) => {
    const response = await send(...request);
    return [response.status, await response.json()];
  };
  const clientCount = async () => (await server.call('CLIENT', 'LIST')).trim().split('\n').length - 1;
  return { server, send, ask, clientCount };
}

const refusal = (status, pattern) => [status, { error: expect.stringMatching(pattern) }];

test('REST is off by default, and stays on loopback whatever bind says', async () => {
  await using plain = await createServer();
  expect([plain.restUrl, plain.restToken]).toEqual([undefined, undefined]);
  const { server } = await start({ bind: '-::1 127.0.0.1' });
  expect(server.restUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(server.restToken).toMatch(/^[0-9a-f]{48}$/);
  await expect(createServer({ rest: true, listen: false })).rejects.toThrow("'rest' needs a socket");
});

test('a command comes by path, with its value in the body and options in the query, or as JSON', async () => {
  const { server, ask } = await start();
  expect(await ask('/set/a%2Fb/caf%C3%A9+1')).toEqual([200, { result: 'OK' }]);
  expect(await ask('/', ['MGET', 'a/b', 'none'])).toEqual([200, { result: ['café+1', null] }]);
  expect(await ask('/set/%FF?EX=100&NX', Buffer.of(0, 255))).toEqual([200, { result: 'OK' }]);
  expect(await server.callBuffer('GET', Buffer.of(255))).toEqual(Buffer.of(0, 255));
  expect(await ask('/ttl/%ff')).toEqual([200, { result: 100 }]);
  expect(await ask('/get/%ff')).toEqual([200, { result: '\0\ufffd' }]);
  expect(await ask('/get')).toEqual(refusal(400, /^ERR wrong number of arguments for 'get'/));
  expect(await ask('/ping', undefined, { method: 'DELETE' })).toEqual(refusal(405, /^ERR only GET/));
});

test('64-bit integers keep every digit, both ways', async () => {
  const { send } = await start();
  expect(await (await send('/', '["INCRBY","n",9007199254740993]')).text()).toBe('{"result":9007199254740993}');
});

test('base64 encodes every string but a plain OK, and resp2 gives the bytes', async () => {
  const { ask, send } = await start();
  const commands = [
    ['SET', 'k', 'OK'],
    ['GET', 'k'],
    ['EVAL', "return {{ok = 'OK'}, {1, {}}, {err = 'E é'}}", 0],
    ['INCR', 'k'],
  ];
  expect(await ask('/pipeline', commands, { headers: { 'Upstash-Encoding': 'base64' } })).toEqual([
    200,
    [
      { result: 'OK' },
      { result: 'T0s=' },
      { result: ['T0s=', [1, []], { error: 'E é' }] },
      { error: 'ERR value is not an integer or out of range' },
    ],
  ]);
  const headers = { 'Upstash-Response-Format': 'resp2' };
  expect(await (await send('/pipeline', commands.slice(0, 2), { headers })).text()).toBe('+OK\r\n$2\r\nOK\r\n');
  expect(await ask('/ping', undefined, { headers: { 'Upstash-Response-Format': 'xml' } })).toEqual(
    refusal(400, /json or resp2/),
  );
});

test('long values and long pipelines arrive whole', async () => {
  const { server, ask } = await start();
  const text = 'é"😀\n'.repeat(300_001);
  await ask('/', ['SET', 'k', text]);
  expect((await ask('/get/k'))[1].result === text).toBe(true);
  const [, { result }] = await ask('/get/k', undefined, { headers: { 'Upstash-Encoding': 'base64' } });
  expect(Buffer.from(result, 'base64').equals(await server.callBuffer('GET', 'k'))).toBe(true);
  const [, counts] = await ask('/pipeline', Array(20_000).fill(['INCR', 'n']));
  expect(counts.map((each) => each.result).join()).toBe(Array.from({ length: 20_000 }, (_, i) => i + 1).join());
});

test('a transaction runs whole or not at all', async () => {
  const { server, ask } = await start();
  const incr = ['INCR', 'n'];
  expect(await ask('/multi-exec', [incr, ['LPOP', 'n'], ['MGET', 'n']])).toEqual([
    200,
    [{ result: 1 }, { error: expect.stringMatching(/^WRONGTYPE/) }, { result: ['1'] }],
  ]);
  expect(await ask('/multi-exec', [incr, ['NOPE']])).toEqual(refusal(400, /^EXECABORT.*ERR unknown command/));
  expect(await ask('/multi-exec', [incr, ['EXEC'], incr])).toEqual(refusal(400, /^EXECABORT/));
  expect(await ask('/multi-exec', [incr, ['DISCARD'], incr])).toEqual(refusal(400, /^EXECABORT/));
  await server.call('ACL', 'SETUSER', 'default', '-multi');
  expect(await ask('/multi-exec', [incr])).toEqual(refusal(400, /^NOPERM/));
  expect(await server.call('GET', 'n')).toBe('1');
});

test("commands that change a connection's state are refused, each in its place", async () => {
  const { ask } = await start();
  const stateful = ['SELECT 1', 'MULTI', 'HELLO 3', 'AUTH a b', 'CLIENT REPLY OFF', 'SUBSCRIBE a b', 'QUIT', 'SYNC'];
  const [, replies] = await ask('/pipeline', [...stateful.map((line) => line.split(' ')), ['PING']]);
  const refused = { error: expect.stringContaining('is not available in a REST request') };
  expect(replies).toEqual([...stateful.map(() => refused), { result: 'PONG' }]);
});

test('every request needs the token, which stands for the password of rest-user', async () => {
  const { server, ask } = await start({ requirepass: 'secret' });
  for (const Authorization of ['', 'Bearer', 'Bearer secret', `Bearer ${server.restToken}0`, server.restToken])
    expect(await ask('/set/k/v', undefined, { headers: { Authorization } })).toEqual(refusal(401, /^WRONGPASS/));
  expect(await ask(`/exists/k?_token=${server.restToken}`, undefined, { headers: { Authorization: '' } })).toEqual([
    200,
    { result: 0 },
  ]);
  await server.call('CONFIG', 'SET', 'rest-user', 'web');
  expect(await ask('/pipeline', [['SET', 'k', 'v']])).toEqual(refusal(401, /does not exist or is disabled/));
  await server.call('ACL', 'SETUSER', 'web', 'on', '+get', '~public:*');
  expect(await ask('/get/public:k')).toEqual([200, { result: null }]);
  expect(await ask('/get/k')).toEqual(refusal(400, /^NOPERM/));
  await server.call('ACL', 'SETUSER', 'web', 'off');
  expect(await ask('/get/public:k')).toEqual(refusal(401, /disabled/));
  expect(await server.call('DBSIZE')).toBe(0);
});

test('a body past the limit is refused, whether or not it announces its length', async () => {
  const { server, ask } = await start({ 'rest-max-request-size': '1kb' });
  expect(await ask('/set/fits', 'x'.repeat(1024))).toEqual([200, { result: 'OK' }]);
  expect(await ask('/set/k', 'x'.repeat(3_000_000))).toEqual(refusal(413, /max request size exceeded/));
  const chunked = new Blob(['x'.repeat(1025)]).stream();
  expect(await ask('/set/k', chunked, { duplex: 'half' })).toEqual(refusal(413, /1024 bytes/));
  expect(await server.call('KEYS', '*')).toEqual(['fits']);
});

test('a subscription is a stream of events, in which a message cannot pose as another', async () => {
  const { server, send, clientCount } = await start();
  const response = await send('/psubscribe/n*/other', []);
  expect(response.headers.get('content-type')).toBe('text/event-stream');
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  await server.call('PUBLISH', 'news', 'x,é\r\n\nmessage,a,forged\n y');
  let text = '';
  while (!text.endsWith('y\n\n')) text += (await reader.read()).value;
  expect(text).toBe(
    'data: psubscribe,n*,1\n\ndata: psubscribe,other,2\n\ndata: pmessage,n*,news,x,é\ndata:\ndata:message,a,forged\ndata:  y\n\n',
  );
  await reader.cancel();
  await expect.poll(clientCount).toBe(0);
});

test('/monitor streams commands until its client is killed, and a refused subscription is an error', async () => {
  const { server, send, ask } = await start();
  const response = await send('/monitor');
  await server.call('GET', 'k');
  await ask('/ping');
  await server.call('CLIENT', 'KILL', 'TYPE', 'normal');
  expect(await response.text()).toMatch(/^data: "OK"\n\ndata: [\d.]+ \[0 .*\] "GET" "k"\n\n/);
  await server.call('ACL', 'SETUSER', 'default', 'resetchannels');
  expect(await ask('/subscribe/a')).toEqual(refusal(400, /^NOPERM/));
});

test('a blocked request holds up no other, and takes nothing once it is aborted', async () => {
  const { server, ask, clientCount } = await start();
  const controller = new AbortController();
  const aborted = ask('/blpop/list/0', undefined, { signal: controller.signal }).catch(String);
  await expect.poll(clientCount).toBe(1);
  controller.abort();
  await aborted;
  await expect.poll(clientCount).toBe(0);
  const popped = ask('/blpop/list/0');
  await ask('/rpush/list/a');
  expect(await popped).toEqual([200, { result: ['list', 'a'] }]);
  server.faults.drop('GET');
  expect(await ask('/get/k')).toEqual(refusal(503, /closed before the reply/));
});

test('requests that are sent back to back on one socket run in order', async () => {
  const { server } = await start();
  const socket = connect(new URL(server.restUrl).port, '127.0.0.1');
  await once(socket, 'connect');
  const request = (path, last = '') => `GET ${path}?_token=${server.restToken} HTTP/1.1\r\nHost: a\r\n${last}\r\n`;
  socket.write(request('/blpop/none/0.01') + request('/set/../1') + request('/get/..', 'Connection: close\r\n'));
  expect((await socket.toArray()).join('').match(/\{.*?\}/g)).toEqual([
    '{"result":null}',
    '{"result":"OK"}',
    '{"result":"1"}',
  ]);
});

test('CONFIG SET opens the port only with a token, and closing the server ends its streams', async () => {
  const server = await createServer();
  const port = await freePort();
  await expect(server.call('CONFIG', 'SET', 'rest-port', port)).rejects.toThrow('needs a rest-token');
  await server.call('CONFIG', 'SET', 'rest-port', port, 'rest-token', 't');
  await expect(server.call('CONFIG', 'SET', 'rest-token', '')).rejects.toThrow('needs a rest-token');
  const stream = await fetch(`${server.restUrl}/subscribe/a?_token=t`);
  await server.close();
  await stream.text().catch(String);
  await expect(fetch(`http://127.0.0.1:${port}/ping?_token=t`)).rejects.toThrow('fetch failed');
});
