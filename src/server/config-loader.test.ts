import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../../test/support/scratch-directory.ts';
import { createConfig } from './assemble.ts';
import { ConfigLoader } from './config-loader.ts';
import { createFeatures } from './features.ts';

function load(files: Record<string, string>) {
  const directory = scratchDirectory(files);
  const config = createConfig(createFeatures());
  config.load(['dir', directory]);
  new ConfigLoader(config).loadFile(join(directory, 'main.conf'));
  return (name: string) => config.byName.get(name)?.format();
}

test('a file reads the same with a byte order mark, CRLF, capitals, tabs and quotes', () => {
  const get = load({
    'main.conf': "\ufeffHZ\t20\r\n\r\n  # it's a comment\r\nLogLevel \"WARNING\"  \r\nmasterauth 'a b'",
  });
  expect([get('hz'), get('loglevel'), get('masterauth')]).toEqual(['20', 'warning', 'a b']);
});

test('included files are read in place and in order, and a pattern may match nothing', () => {
  const get = load({
    'main.conf': 'hz 1\nmaxclients 1\ninclude d*/*.conf\ninclude none/*.conf\nmaxclients 9',
    'd/b.conf': 'hz 3\nmaxclients 3',
    'd/a.conf': 'hz 2\ndatabases 2',
    'd/.hidden.conf': 'nonsense',
  });
  expect([get('hz'), get('maxclients'), get('databases')]).toEqual(['3', '9', '2']);
});

test.each([
  ['nope 1', 'Bad directive or wrong number of arguments'],
  ['port 1 2', 'wrong number of arguments'],
  ['hz "1', 'Unbalanced quotes'],
  ['dir missing', 'No such file or directory'],
  ['dir main.conf', 'Not a directory'],
  ['include missing.conf', "can't open config file"],
  ['include main.conf', 'nested more than 16 deep'],
  ['mptcp yes', 'does not support Multipath TCP'],
])('the mistake in "%s" is reported with its file, line and cause', (line, cause) => {
  expect(() => load({ 'main.conf': 'include inner.conf', 'inner.conf': `# first\n${line}` })).toThrow(
    new RegExp(`at line [12] of .*(inner|main).conf\n>>> '.*'\n.*${cause}`),
  );
});

test('a mistake in an included file names that file', () => {
  expect(() => load({ 'main.conf': 'include a.conf', 'a.conf': '\n\nhz x' })).toThrow(
    /line 3 of .*a\.conf\n>>> 'hz x'/,
  );
});

test.each([
  ['RequirePass open sesame', 'RequirePass'],
  ['requirepas sesame', 'requirepas'],
  ['requirepass=sesame', 'requirepass'],
  ['--masterauth: "sesame', '--masterauth'],
])('the mistake in "%s" does not show the password', (line, name) => {
  expect(() => load({ 'main.conf': line })).toThrow(`>>> '${name} (redacted)'`);
});
