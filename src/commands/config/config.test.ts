import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { setting } from '../../engine/config/setting.ts';
import { ConfigError, integer } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';

const failed = (name: string, cause: string) =>
  new Error(`ERR CONFIG SET failed (possibly related to argument '${name}') - ${cause}`);

test('CONFIG GET takes several patterns and aliases, and shows each name once', () => {
  const { run } = testServer();
  expect(run('CONFIG', 'GET', 'HZ', 'h[z]', 'slave-prior*')).toEqual(['HZ', '10', 'slave-priority', '100']);
  expect(run('CONFIG', 'GET', 'key-load-*')).toEqual([]);
  expect(run('CONFIG', 'GET', 'key-load-delay')).toEqual(['key-load-delay', '0']);
});

test('every setting that may change accepts the value that it shows', () => {
  const { run, engine } = testServer({ config: ['enable-protected-configs yes'] });
  for (const each of engine.config.settings.filter(({ spec }) => spec.changes !== 'never'))
    expect(run('CONFIG', 'SET', each.spec.name, each.format()), each.spec.name).toBe('OK');
});

test.each([
  [['hz', '5', 'nope', '1'], new Error("ERR Unknown option or number of arguments for CONFIG SET - 'nope'")],
  [['hz', '5', 'port'], new Error('ERR syntax error')],
  [['hz', '5', 'HZ', '6'], failed('HZ', 'duplicate parameter')],
  [['hz', '5', 'databases', '1'], failed('databases', "can't set immutable config")],
  [['hz', '5', 'dir', '.'], failed('dir', "can't set protected config")],
  [['hz', '5', 'maxclients', '0'], failed('maxclients', 'argument must be between 1 and 4294967295 inclusive')],
  [['hz', '5', 'bind', '-'], failed('bind', "An address must follow the '-'.")],
])('CONFIG SET %j changes nothing', (words, error) => {
  const { run } = testServer();
  expect(run('CONFIG', 'SET', ...words)).toEqual(error);
  expect(run('CONFIG', 'GET', 'hz')).toEqual(['hz', '10']);
});

test.each([
  ['hash-max-listpack-value', '1KB', '1024'],
  ['hash-max-listpack-value', '', '0'],
  ['repl-backlog-size', '1', '16384'],
])('CONFIG SET %s "%s" reads back as %s', (name, given, shown) => {
  const { run } = testServer();
  run('CONFIG', 'SET', name, given);
  expect(run('CONFIG', 'GET', name)).toEqual([name, shown]);
});

test('settings that were already put to use are restored when a later one fails', () => {
  const spec = setting({ name: 'fussy', summary: '', type: integer(0, 9), default: 0 });
  const fussy: Feature = {
    settings: [spec],
    install: ({ config }) =>
      config.of(spec).onChange((value) => {
        if (value > 0) throw new ConfigError('no');
      }),
  };
  const { run, engine } = testServer({ features: [fussy] });
  expect(run('CONFIG', 'SET', 'hz', '50', 'fussy', '1')).toEqual(failed('fussy', 'no'));
  expect(engine.background.hz).toBe(10);
  expect(run('CONFIG', 'GET', 'fussy')).toEqual(['fussy', '0']);
});

test('the slow log shows no password from CONFIG SET', () => {
  const { run } = testServer({ config: ['slowlog-log-slower-than 0'] });
  run('CONFIG', 'SET', 'hz', '11', 'MasterAuth', 'hunter2');
  expect((run('SLOWLOG', 'GET', '1') as unknown[][])[0][3]).toEqual([
    'CONFIG',
    'SET',
    'hz',
    '11',
    'MasterAuth',
    '(redacted)',
  ]);
});

test('CONFIG RESETSTAT clears the counts of commands, errors and misses', () => {
  const { run } = testServer();
  run('GET', 'missing');
  run('NOPE');
  const counts = /cmdstat_get|errorstat_ERR|keyspace_misses:1/g;
  expect(String(run('INFO', 'all')).match(counts)).toHaveLength(3);
  run('CONFIG', 'RESETSTAT');
  expect(run('INFO', 'all')).not.toMatch(counts);
});

test('"local" allows DEBUG only from this machine, and modules are off by default', () => {
  const { run, connect } = testServer({ config: ['enable-debug-command local', 'protected-mode no'] });
  expect(run('DEBUG', 'LOG', 'x')).toBe('OK');
  expect(String(connect({ isLocal: false }).run('DEBUG', 'LOG', 'x'))).toContain('DEBUG command not allowed');
  expect(String(run('MODULE', 'LOAD', 'x.so'))).toContain('MODULE command not allowed');
  expect(run('MODULE', 'LIST')).toBeInstanceOf(Array);
});

test('rename-command moves a command or takes it away', () => {
  const { run } = testServer({ config: ['rename-command ECHO Say', 'rename-command keys ""'] });
  expect(run('say', 'hi')).toBe('hi');
  expect(String(run('ECHO', 'hi'))).toContain('unknown command');
  expect(String(run('KEYS', '*'))).toContain('unknown command');
});
