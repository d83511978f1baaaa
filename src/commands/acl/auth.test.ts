import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

const NOAUTH = new Error('NOAUTH Authentication required.');
const WRONGPASS = new Error('WRONGPASS invalid username-password pair or user is disabled.');
const REMOTE = { isLocal: false, remoteAddress: '192.0.2.1:5000' };

test('requirepass refuses commands until AUTH, and again after RESET', () => {
  const { run } = testServer({ config: ['requirepass secret'] });
  expect(
    ['GET a', 'AUTH secre', 'AUTH secret', 'AUTH wrong', 'GET a', 'RESET', 'GET a'].map((line) => run(line)),
  ).toEqual([...[NOAUTH, WRONGPASS, 'OK', WRONGPASS, null, 'RESET', NOAUTH]]);
});

test('a password is all of its bytes', () => {
  const { run } = testServer();
  run('CONFIG', 'SET', 'requirepass', 'a\0\xff');
  expect([run('AUTH a'), run('AUTH', 'a\0\xfe'), run('AUTH', 'a\0\xff')]).toEqual([WRONGPASS, WRONGPASS, 'OK']);
});

test('a new password spares connected clients, and one that never logged in passes only while none is set', () => {
  const { run, connect } = testServer();
  run('CONFIG SET requirepass secret');
  const late = connect();
  expect([run('PING'), late.run('PING')]).toEqual(['PONG', NOAUTH]);
  run('CONFIG SET requirepass ""');
  expect(late.run('PING')).toBe('PONG');
  run('ACL SETUSER default off');
  expect(late.run('PING')).toEqual(NOAUTH);
});

test('frames are kept small until a client logs in', () => {
  const { client } = testServer({ config: ['requirepass secret'] });
  client.write('*100\r\n');
  expect(client.read()).toEqual([new Error('ERR Protocol error: unauthenticated multibulk length')]);
});

test('HELLO logs in, names the client and switches protocol, or does none of it', () => {
  const { run, raw, client } = testServer({ config: ['requirepass secret'] });
  expect(run('HELLO 3').message).toMatch(/^NOAUTH HELLO must be called/);
  expect(run('HELLO 3 AUTH default wrong SETNAME early')).toEqual(WRONGPASS);
  expect(run('HELLO 4')).toEqual(new Error('NOPROTO unsupported protocol version'));
  run('AUTH secret');
  expect(raw('CLIENT GETNAME')).toBe('$-1\r\n');
  expect(run('HELLO 3 AUTH default secret SETNAME app')).toEqual({
    ...{
      server: 'redis',
      version: '8.8.0',
      proto: 3,
      id: client.id,
      mode: 'standalone',
      role: 'master',
      modules: expect.any(Array),
    },
  });
  expect(run('CLIENT GETNAME')).toBe('app');
});

test('protected mode turns away a client from another machine before it runs anything', () => {
  const { connect, run } = testServer();
  const remote = connect(REMOTE);
  remote.send('SET a 1');
  expect(remote.readRaw()).toMatch(/^-DENIED Redis is running in protected mode.*outside\.\r\n$/);
  expect([remote.isClosed, run('GET a')]).toEqual([true, null]);
});

test.each([
  ['protected-mode no', 'PONG'],
  ['requirepass secret', NOAUTH],
])('with %s a client from another machine is let in', (line, reply) => {
  const { connect } = testServer({ config: [line] });
  expect(connect(REMOTE).run('PING')).toEqual(reply);
});

test('no password reaches MONITOR, SLOWLOG, ACL LOG, the log or an error', () => {
  const { run, connect, log } = testServer({ config: ['slowlog-log-slower-than 0', 'loglevel debug'] });
  const monitor = connect();
  monitor.run('MONITOR');
  const replies = [
    'ACL SETUSER app on >hunter2 +@all',
    'ACL SETUSER app <hunter3',
    'ACL SETUSER app (+get >hunter4)',
    'ACL DRYRUN app AUTH hunter5',
    'AUTH app hunter6',
    'HELLO 2 AUTH app hunter2',
    'CONFIG SET requirepass hunter7',
    'AUTH hunter7',
  ].map((line) => run(line));
  const seen = [replies, monitor.read(), run('SLOWLOG GET -1'), run('ACL LOG'), log].join();
  expect(seen).toContain('"AUTH" "(redacted)"');
  expect(seen).not.toContain('hunter');
});
