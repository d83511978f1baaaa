import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

/** A folder with main.conf and the more.conf that it may include. */
function configFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'respite-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'main.conf');
  return {
    folder,
    write(own, included) {
      writeFileSync(file, [`dir ${JSON.stringify(folder)}`, 'enable-protected-configs yes', ...own].join('\n'));
      writeFileSync(join(folder, 'more.conf'), included.join('\n'));
    },
    read: () => readFileSync(file, 'latin1'),
    start: (...config) => testServer({ configFile: file, config, replays: false, dialer: SILENT_DIALER }),
  };
}

const SILENT_DIALER = { connect: () => ({ close() {}, write() {} }), resolve() {} };
const INCLUDE = 'include more.conf';
const stateOf = ({ run }) => ({ settings: run('CONFIG GET *'), users: run('ACL LIST') });

const SETTINGS = [
  ['hz', '10', '20', '30'],
  ['maxmemory', '0', '1gb', '1234567890'],
  ['masterauth', '""', 'secret', '"a b\\n"'],
  ['client-output-buffer-limit', 'normal 0 0 0', 'normal 1mb 1mb 5', 'pubsub 2mb 1mb 9'],
  ['acl-pubsub-default', 'allchannels', 'resetchannels'],
  ['notify-keyspace-events', '""', 'KEA', 'Ex'],
].flatMap(([name, ...values]) => values.map((value) => [name, value]));
const USERS = ['app on >a ~* +get', 'app off (+set ~b)', 'ops on nopass +@all', 'default on nopass ~* +@all'];

test('what CONFIG REWRITE writes starts with the same settings and users, and is not changed by another', () => {
  const files = configFiles();
  mkdirSync(join(files.folder, 'other'));
  const setting = fc.constantFrom(...SETTINGS);
  const user = fc.constantFrom(...USERS);
  const lines = fc
    .tuple(fc.array(setting, { maxLength: 8 }), fc.uniqueArray(user, { selector: (line) => line.split(' ')[0] }))
    .map(([settings, users]) => [...settings.map((words) => words.join(' ')), ...users.map((line) => `user ${line}`)]);
  const change = fc.oneof(
    setting.map(([name, value]) => `CONFIG SET ${name} ${value.startsWith('"') ? value : `"${value}"`}`),
    user.map((line) => `ACL SETUSER ${line}`),
    fc.constantFrom(
      'ACL DELUSER app',
      'ACL DELUSER ops',
      `CONFIG SET dir ${JSON.stringify(join(files.folder, 'other'))}`,
    ),
  );
  const property = fc.property(
    lines,
    lines,
    fc.nat(8),
    fc.array(change, { maxLength: 8 }),
    (own, more, at, changes) => {
      files.write([...own.slice(0, at), INCLUDE, ...own.slice(at)], more);
      const before = files.start();
      for (const command of [...changes, 'CONFIG REWRITE']) expect(before.run(command)).not.toBeInstanceOf(Error);
      const written = files.read();
      const after = files.start();
      expect(stateOf(after)).toEqual(stateOf(before));
      after.run('CONFIG REWRITE');
      expect(files.read().split('\n').sort()).toEqual(written.split('\n').sort());
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('every setting comes back when all are written', () => {
  const files = configFiles();
  files.write([], []);
  const before = files.start();
  expect(before.run('DEBUG CONFIG-REWRITE-FORCE-ALL')).toBe('OK');
  expect(stateOf(files.start())).toEqual(stateOf(before));
});

test('a promoted replica stays a master although an included file names its old master', () => {
  const files = configFiles();
  files.write([INCLUDE], ['replicaof 127.0.0.1 1']);
  const { run } = files.start();
  expect([run('REPLICAOF NO ONE'), run('CONFIG REWRITE')]).toEqual(['OK', 'OK']);
  expect(files.start().run('ROLE')[0]).toBe('master');
});

test('a user is left to its included file until it changes, and the command line overrides both', () => {
  const files = configFiles();
  files.write([INCLUDE], ['user app on >old']);
  const { run } = files.start();
  run('CONFIG REWRITE');
  expect(files.read()).not.toContain('user app');
  run('ACL SETUSER app resetpass >new');
  run('CONFIG REWRITE');
  const restarted = files.start();
  expect(restarted.run('AUTH app new')).toBe('OK');
  expect(restarted.log.join()).toContain("'app' of an included file is overridden");
  expect(files.start('user app on >newest').run('AUTH app newest')).toBe('OK');
});
