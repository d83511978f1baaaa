import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

const CLEAN = 'user alice on >pw ~a* +get\nuser bob on nopass (+set ~b)\n';

function serverWithFile(contents, config = []) {
  const directory = mkdtempSync(join(tmpdir(), 'respite-acl-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const file = join(directory, 'users.acl');
  writeFileSync(file, contents, { mode: 0o600 });
  symlinkSync(file, join(directory, 'link.acl'));
  return { ...testServer({ config: [`dir ${directory}`, 'aclfile link.acl', ...config] }), directory, file };
}

test('a file with a BOM, CRLF, comments, tabs and capitals reads as a clean one', () => {
  const untidy = '\ufeff# users\r\n\r\n  USER alice\tON  >pw ~a* +GET \r\nuser bob on nopass ( +set ~b )';
  const expected = serverWithFile(CLEAN).run('ACL LIST');
  expect(expected).toHaveLength(3);
  expect(serverWithFile(untidy).run('ACL LIST')).toEqual(expected);
});

test('ACL SAVE writes what ACL LOAD reads back, keeping the permissions and a link', () => {
  const { run, directory, file } = serverWithFile(CLEAN);
  run('ACL', 'SETUSER', 'caf\xe9', 'on', '>a b', '~"x', "&'y", '+select|0');
  const users = run('ACL LIST');
  expect([run('ACL SAVE'), run('ACL DELUSER bob'), run('ACL LOAD')]).toEqual(['OK', 1, 'OK']);
  expect(run('ACL LIST')).toEqual(users);
  expect(readFileSync(file, 'latin1')).toBe(`${users.join('\n')}\n`);
  expect(readdirSync(directory).sort()).toEqual(['link.acl', 'users.acl']);
  expect([statSync(file).mode & 0o777, lstatSync(join(directory, 'link.acl')).isSymbolicLink()]).toEqual([0o600, true]);
});

test('a file with mistakes changes nothing, and each is named by its line without its password', () => {
  const { run, file } = serverWithFile(CLEAN);
  const users = run('ACL LIST');
  writeFileSync(file, 'user carol on\nuser dave +nothing\nuser erin >my secret\nuser carol\nfrank\n');
  expect(run('ACL LOAD').message.split('. ')).toEqual([
    "ERR link.acl:2: Error in applying operation '+nothing': Unknown command or category name in ACL",
    'link.acl:3: Syntax error',
    "WARNING: Duplicate user 'carol' found on line 4",
    'link.acl:5 should start with user keyword followed by the username',
    'WARNING: ACL errors detected, no change to the previously active ACL rules was performed',
  ]);
  expect(run('ACL LIST')).toEqual(users);
});

test('ACL LOAD gives connected clients their new rules, and closes those whose user is gone', () => {
  const { run, connect, file } = serverWithFile(CLEAN);
  const [alice, bob] = [connect(), connect()];
  alice.run('AUTH alice pw');
  bob.run('AUTH bob any');
  writeFileSync(file, 'user alice on >pw +ping');
  run('ACL LOAD');
  expect([alice.run('PING'), bob.isClosed]).toEqual(['PONG', true]);
});

test('a file that cannot be read or written is reported', () => {
  const { run, directory, log } = serverWithFile(CLEAN);
  rmSync(directory, { recursive: true });
  expect(run('ACL LOAD').message).toBe("ERR Error loading ACLs, opening file 'link.acl': No such file or directory");
  expect(run('ACL SAVE').message).toMatch(/^ERR There was an error trying to save/);
  expect(log).toContain('Writing ACL file for ACL SAVE: No such file or directory');
});

test('requirepass still guards a default user that the file leaves out', () => {
  const { run } = serverWithFile(CLEAN, ['requirepass secret']);
  expect([run('PING').message, run('AUTH secret')]).toEqual(['NOAUTH Authentication required.', 'OK']);
});

test('user lines in the config file declare users', () => {
  const { run } = testServer({ config: ['user default off', 'user app on >pw ~* +lpush'] });
  expect(run('PING').message).toMatch(/^NOAUTH/);
  expect([run('AUTH app pw'), run('LPUSH list a')]).toEqual(['OK', 1]);
});

test('a mistake in the users stops the start-up', () => {
  expect(() => testServer({ config: ['user a', 'user a'] })).toThrow(/Duplicate user/);
  expect(() => testServer({ config: ['user a +nothing'] })).toThrow(/'a'.*'\+nothing'/);
  expect(() => serverWithFile('user a nonsense')).toThrow(/link.acl:1: Syntax error/);
  expect(() => serverWithFile(CLEAN, ['user a'])).toThrow(/not both/);
});

test.each(['user\u00a0bob on', 'user default\u00a0off', 'user bob on\u00a0nopass'])(
  'a no-break space is named as the cause in %j',
  (line) => expect(() => serverWithFile(line)).toThrow('no-break space'),
);
