import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

const NO_KEY = new Error('NOPERM No permissions to access a key');
const NO_CHANNEL = new Error('NOPERM No permissions to access a channel');

function serverWithUser(rules) {
  const server = testServer();
  expect(server.run(`ACL SETUSER app on nopass ${rules}`)).toBe('OK');
  const app = server.connect();
  app.run('AUTH app any');
  return { ...server, app };
}

test.each([
  ['~* +@all -@write +set', 'SET a 1', 'DEL a'],
  ['~* +get +@read -@string', 'EXISTS a', 'GET a'],
  ['+client -client|kill', 'CLIENT ID', 'CLIENT KILL ID 99'],
  ['+select|1', 'SELECT 1', 'SELECT 2'],
  ['+select|1 -@connection +select|2', 'SELECT 2', 'SELECT 1'],
  ['+@all ~a* ~b', 'MGET a1 b', 'MGET a1 b1'],
  ['+@all %R~from %W~to', 'COPY from to', 'COPY to from'],
  ['+@all %W~a', 'SET a 1', 'SET a 1 GET'],
  ['+@all %W~a', 'EXISTS a', 'GET a'],
  ['(+mget ~a) (+mget ~b)', 'MGET b', 'MGET a b'],
  ['+@all &news.*', 'PUBLISH news.art hi', 'PUBLISH sport hi'],
  ['+@all &news.*', 'SPUBLISH news.art hi', 'SSUBSCRIBE news.art sport'],
  ['+@all &news.*', 'PSUBSCRIBE news.*', 'PSUBSCRIBE news.a*'],
])('%s allows %s but not %s', (rules, allowed, refused) => {
  const { app } = serverWithUser(rules);
  expect(app.run(refused).message).toMatch(/^NOPERM /);
  expect(app.run(allowed)).not.toBeInstanceOf(Error);
});

test('a user is described by rules that make it again', () => {
  const { run } = serverWithUser('%R~a %W~a %W~b &c +@all -@READ +config|get -config +GET (~x +set)');
  const rules =
    'on nopass sanitize-payload ~a %W~b resetchannels &c +@all -@read -config +get (~x resetchannels -@all +set)';
  run(`ACL SETUSER copy ${rules}`);
  expect(run('ACL LIST').slice(0, 2)).toEqual([`user app ${rules}`, `user copy ${rules}`]);
});

test.each(['%', '%Ra', '%~a', '+get|', '"+select|a\\nuser b"', '"~a b"', '"(~a) +get)"', '(on)'])(
  'the rule %s is refused, and the rules before it are not applied',
  (rule) => {
    const { run } = serverWithUser('+get');
    const before = run('ACL LIST');
    expect(run(`ACL SETUSER app >new ~k +set ${rule}`).message).toMatch(/: Syntax error$/);
    expect(run('ACL LIST')).toEqual(before);
  },
);

test('DRYRUN names the refusal of the selector that came closest, and logs nothing', () => {
  const { run } = serverWithUser('+get (+mget ~a) (+mget ~a ~b)');
  expect(run('ACL DRYRUN app MGET a b c')).toBe("User app has no permissions to access the 'c' key");
  expect([run('ACL DRYRUN app MGET a b'), run('ACL LOG')]).toEqual(['OK', []]);
});

test('EXEC checks each command again', () => {
  const { run, app } = serverWithUser('+@all ~*');
  for (const line of ['MULTI', 'SET a 1', 'SET b 1']) app.run(line);
  run('ACL SETUSER app resetkeys ~a');
  const [first, second] = app.run('EXEC');
  expect([first, run('EXISTS b')]).toEqual(['OK', 0]);
  expect(second.message).toMatch(/^NOPERM ACLs rules changed .*: no permission to touch the specified keys$/);
  expect(run('ACL LOG')[0].join(' ')).toMatch(/reason key context multi object b username app .* cmd=exec /);
});

test('a refusal while queueing is logged with the refused command', () => {
  const { run, app } = serverWithUser('+multi');
  for (const line of ['MULTI', 'GET a']) app.run(line);
  expect(run('ACL LOG')[0].join(' ')).toMatch(/reason command context multi object get .* cmd=get /);
});

test('a blocked command is checked again, and takes nothing if refused', () => {
  const { run, app } = serverWithUser('+@all ~*');
  app.send('BLPOP list 0');
  run('ACL SETUSER app resetkeys');
  run('RPUSH list a');
  expect([app.read(), run('LLEN list'), app.run('PING')]).toEqual([[NO_KEY], 1, 'PONG']);
});

test('a subscriber is closed only when it loses a channel that it uses', () => {
  const { run, app } = serverWithUser('+@all &a &b');
  app.run('SUBSCRIBE a');
  expect(app.run('SUBSCRIBE c')).toEqual(NO_CHANNEL);
  run('ACL SETUSER app resetchannels (&a)');
  expect(app.isClosed).toBe(false);
  run('ACL SETUSER app clearselectors');
  expect([app.isClosed, run('PUBLISH a hi')]).toEqual([true, 0]);
});

test('a client that deletes its own user is answered, gains nothing, and is closed', () => {
  const { run, app } = serverWithUser('+@all ~a');
  app.write('MULTI\r\nACL DELUSER app\r\nACL WHOAMI\r\nEXEC\r\nSET a 1\r\n');
  expect([app.read().at(-1), app.isClosed, run('GET a')]).toEqual([[1, 'app'], true, null]);
});

test('ACL LOG counts repeats within a minute into one entry, and keeps to acllog-max-len', () => {
  const { run, app, time } = serverWithUser('+get');
  const summary = () => run('ACL LOG').map((entry) => `${entry[7]} x${entry[1]}`);
  for (const key of 'aba') app.run('GET', key);
  expect(summary()).toEqual(['a x2', 'b x1']);
  run('CONFIG SET acllog-max-len 2');
  time.jump(61_000);
  app.run('GET a');
  expect(summary()).toEqual(['a x1', 'a x2']);
  expect(run('INFO stats')).toContain('acl_access_denied_key:4');
});

test('CLIENT KILL finds clients by their user', () => {
  const { run, app } = serverWithUser('');
  expect([run('CLIENT KILL USER app'), app.isClosed]).toEqual([1, true]);
});

test("a script has its caller's permissions, for SORT's patterns too", () => {
  const { run, app } = serverWithUser('+@all ~list');
  run('RPUSH list 1');
  const evaluate = (code) => app.run('EVAL', `return ${code}`, 0);
  expect(evaluate("redis.call('GET', 'other')").message).toMatch(
    /ACL failure in script: No permissions to access a key/,
  );
  expect(evaluate("redis.call('SORT', 'list', 'GET', '*')").message).toMatch(/denied due to insufficient ACL/);
  expect(evaluate("redis.acl_check_cmd('GET', 'third')")).toBe(null);
  expect(run('ACL LOG').map(String)).toEqual([expect.stringMatching(/context,lua,object,other,.* cmd=eval /)]);
});
