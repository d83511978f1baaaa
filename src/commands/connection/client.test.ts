import { describe, expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

const fieldsOf = (line: unknown) =>
  Object.fromEntries(
    String(line)
      .trim()
      .split(' ')
      .map((field) => field.split('=')),
  );
const idsIn = (list: unknown) => Array.from(String(list).matchAll(/^id=(\d+)/gm), ([, id]) => Number(id));

describe('CLIENT LIST', () => {
  test("has Redis's fields in its order", () => {
    expect(Object.keys(fieldsOf(testServer().run('CLIENT INFO'))).join(' ')).toBe(
      'id addr laddr fd name age idle flags db sub psub ssub multi watch qbuf qbuf-free argv-mem multi-mem rbs rbp obl oll omem tot-mem events cmd user redir resp lib-name lib-ver io-thread tot-net-in tot-net-out tot-cmds read-events',
    );
  });

  test("shows another client's state", () => {
    const { run, connect, time } = testServer();
    const other = connect();
    time.advance(2000);
    for (const line of ['CLIENT SETNAME worker', 'CLIENT SETINFO LIB-VER 1.2', 'CLIENT NO-TOUCH ON', 'SELECT 3'])
      other.run(line);
    for (const line of ['CLIENT NO-EVICT ON', 'WATCH a b', 'MULTI', 'GET a']) other.run(line);
    run('SELECT 3');
    expect(fieldsOf(run(`CLIENT LIST ID ${other.id}`)).watch).toBe('2');
    run('SET a 1');
    time.advance(3000);
    expect(fieldsOf(run(`CLIENT LIST ID ${other.id} 999`))).toMatchObject({
      ...{ name: 'worker', 'lib-ver': '1.2', db: '3', age: '5', idle: '3' },
      ...{ flags: 'xdeT', multi: '1', watch: '0', cmd: 'get' },
    });
    other.run('RESET');
    expect(fieldsOf(other.run('CLIENT INFO'))).toMatchObject({ name: '', flags: 'N', 'lib-ver': '1.2' });
  });

  test('filters by type', () => {
    const { run, connect, client } = testServer();
    const subscriber = connect();
    subscriber.run('SUBSCRIBE news');
    expect(idsIn(run('CLIENT LIST TYPE pubsub'))).toEqual([subscriber.id]);
    expect(idsIn(run('CLIENT LIST TYPE Normal'))).toEqual([client.id]);
    expect(run('CLIENT LIST TYPE slave')).toBe('');
    expect(run('CLIENT LIST TYPE odd')).toEqual(new Error("ERR Unknown client type 'odd'"));
  });

  test.each(['a b', 'a\nid=9', '\xe9'])('a name cannot pose as other fields: %j', (name) => {
    const { run } = testServer();
    expect(run('CLIENT', 'SETNAME', name)).toBeInstanceOf(Error);
    expect(run('CLIENT', 'SETINFO', 'lib-name', name)).toBeInstanceOf(Error);
    expect(run('CLIENT GETNAME')).toBeNull();
  });
});

describe('CLIENT KILL', () => {
  test('closes only the clients that pass every filter', () => {
    const { run, connect, time } = testServer();
    const [old, oldElsewhere] = [connect(), connect({ localAddress: '127.0.0.1:7000' })];
    time.advance(5000);
    const young = connect();
    expect(run('CLIENT KILL MAXAGE 5 LADDR 127.0.0.1:6379 USER default TYPE normal')).toBe(1);
    expect([old, oldElsewhere, young].map((client) => client.isClosed)).toEqual([true, false, false]);
  });

  test('a bad filter closes nobody', () => {
    const { run, connect } = testServer();
    const other = connect();
    expect(run(`CLIENT KILL ID ${other.id} USER nobody`)).toEqual(new Error("ERR No such user 'nobody'"));
    expect(run(`CLIENT KILL ID ${other.id} SKIPME maybe`)).toEqual(new Error('ERR syntax error'));
    expect(other.isClosed).toBe(false);
  });

  test('a client that kills itself gets the reply first', () => {
    const { client } = testServer();
    client.write(`CLIENT KILL ${client.connection.transport.remoteAddress}\r\nPING\r\n`);
    expect(client.read()).toEqual(['OK']);
    expect(client.isClosed).toBe(true);
  });

  test('a killed client that was blocked takes no element', () => {
    const { run, connect } = testServer();
    const waiter = connect();
    waiter.send('BLPOP list 0');
    run(`CLIENT KILL ID ${waiter.id}`);
    run('RPUSH list a');
    expect(run('LLEN list')).toBe(1);
  });
});

describe('CLIENT REPLY', () => {
  test.each([
    ['CLIENT REPLY OFF;ECHO a;NOPE;CLIENT REPLY ON;ECHO b', ['OK', 'b']],
    ['CLIENT REPLY SKIP;NOPE;ECHO b', ['b']],
    ['CLIENT REPLY SKIP;CLIENT REPLY SKIP;ECHO a;ECHO b', ['b']],
    ['CLIENT REPLY SKIP;CLIENT REPLY OFF;ECHO a;ECHO b', []],
    ['CLIENT REPLY OFF;CLIENT REPLY SKIP;ECHO a;ECHO b', []],
    ['CLIENT REPLY SKIP;CLIENT REPLY ON;ECHO a', ['OK', 'a']],
  ])('%s', (commands, replies) => {
    const { client } = testServer();
    client.write(`${commands.replaceAll(';', '\r\n')}\r\n`);
    expect(client.read()).toEqual(replies);
  });

  test.each(['served', 'timed out'])('SKIP covers a blocked command that is %s', (end) => {
    const { run, connect, time } = testServer();
    const waiter = connect();
    waiter.write('CLIENT REPLY SKIP\r\nBLPOP list 1\r\nECHO next\r\n');
    if (end === 'served') run('RPUSH list a');
    else time.advance(1000);
    expect(waiter.read()).toEqual(['next']);
  });
});

test('CLIENT UNBLOCK ends a wait as a timeout or with an error', () => {
  const { run, connect } = testServer();
  const waiter = connect();
  waiter.write('BLPOP a 0\r\nBLPOP b 0\r\n');
  expect(['', 'ERROR', ''].map((reason) => run(`CLIENT UNBLOCK ${waiter.id} ${reason}`))).toEqual([1, 1, 0]);
  expect(waiter.read()).toEqual([null, new Error('UNBLOCKED client unblocked via CLIENT UNBLOCK')]);
});

test('timeout closes idle clients, but none that waits for something', () => {
  const { client, connect, time } = testServer({ config: ['timeout 2'] });
  const [busy, blocked, subscriber, monitor] = [connect(), connect(), connect(), connect()];
  blocked.send('BLPOP list 0');
  subscriber.send('SUBSCRIBE news');
  for (let second = 0; second < 4; second++) {
    if (second === 1) monitor.send('MONITOR');
    time.advance(1000);
    busy.run('CLIENT UNPAUSE');
  }
  time.advance(1000);
  expect([busy, blocked, subscriber, monitor].filter((other) => other.isClosed)).toEqual([]);
  expect(client.isClosed).toBe(true);
});

describe('client-output-buffer-limit', () => {
  function stalledReader(limit: string) {
    const server = testServer({ config: [`client-output-buffer-limit normal ${limit}`] });
    server.run('SET', 'big', 'x'.repeat(60_000));
    const reader = server.connect();
    reader.isStalled = true;
    reader.send('GET big');
    return { ...server, reader };
  }

  test('the hard limit closes at once', () => {
    const { reader, run } = stalledReader('100kb 0 0');
    expect(reader.isClosed).toBe(false);
    reader.send('GET big');
    expect(reader.isClosed).toBe(true);
    expect(run('INFO stats')).toContain('client_output_buffer_limit_disconnections:1\r');
  });

  test('a tiny limit still lets small replies through', () => {
    const { reader, run } = stalledReader('10 0 0');
    expect(reader.isClosed).toBe(true);
    expect(run('INFO stats')).toContain('client_output_buffer_limit_disconnections:1\r');
  });

  test('the soft limit closes only after its seconds', () => {
    const { reader, time } = stalledReader('0 50kb 3');
    time.advance(3000);
    expect(reader.isClosed).toBe(false);
    time.advance(2000);
    expect(reader.isClosed).toBe(true);
  });
});

test('after a stall longer than timeout, a request that was waiting is answered', () => {
  const { client, connect, time } = testServer({ config: ['timeout 2'] });
  const idle = connect();
  time.advance(1000);
  time.jump(10_000);
  // The overdue timers fire before the sockets are read.
  time.advance(1);
  expect(client.run('PING')).toBe('PONG');
  time.advance(1000);
  expect([client.isClosed, idle.isClosed]).toEqual([false, true]);
});

test("CLIENT LIST and KILL take Valkey's filters, each also with NOT-", () => {
  const { run, connect, client, time } = testServer();
  const [worker, reader] = [connect({ remoteAddress: '127.0.0.2:5' }), connect()];
  for (const line of ['CLIENT SETNAME worker', 'SELECT 3', 'CLIENT NO-TOUCH ON']) worker.run(line);
  time.advance(3000);
  for (const line of ['CLIENT SETINFO LIB-NAME glide', 'CLIENT CAPA redirect']) reader.run(line);
  const listed = (filters: string) => idsIn(run(`CLIENT LIST ${filters}`));
  for (const filters of ['NAME worker', 'DB 3', 'FLAGS T', 'IP 127.0.0.2', 'IDLE 2', 'SKIPME yes NOT-CAPA r'])
    expect(listed(filters), filters).toEqual([worker.id]);
  expect(listed(`ID ${client.id} ${reader.id} LIB-NAME glide`)).toEqual([reader.id]);
  expect(listed('TYPE primary')).toEqual([]);
  expect(run('CLIENT LIST NOT-IDLE 1')).toEqual(new Error('ERR syntax error'));
  expect(run(`CLIENT KILL NOT-ID ${reader.id}`)).toBe(1);
  expect(listed('')).toEqual([client.id, reader.id]);
});

test("a client's totals count its traffic, and the commands of its scripts", () => {
  const { run } = testServer();
  run('EVAL', "redis.call('ping')", 0);
  expect(fieldsOf(run('CLIENT INFO'))).toMatchObject({ 'tot-net-in': '72', 'tot-net-out': '5', 'tot-cmds': '2' });
});

test('a replica sends a client with CAPA REDIRECT to its master, and after READONLY only for writes', () => {
  const { run } = testServer({ config: ['replicaof 127.0.0.1 1'] });
  const redirect = new Error('REDIRECT 127.0.0.1:1');
  expect([run('GET k'), run('CLIENT CAPA redirect'), run('GET k'), run('PING')]).toEqual([
    null,
    'OK',
    redirect,
    'PONG',
  ]);
  expect([run('READONLY'), run('GET k'), run('SET k v')]).toEqual(['OK', null, redirect]);
});
