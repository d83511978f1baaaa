import { expect, test } from 'vitest';
import { parseClientOptions } from './options.ts';

const parse = (line, env = {}) => parseClientOptions(line.split(' '), env);

test('options end where the command begins', () => {
  expect(parse('-3 -r -1 -i 0.5 incrby n -1 -e')).toMatchObject({
    resp3: true,
    repeat: Infinity,
    intervalMs: 500,
    stopOnError: false,
    command: ['incrby', 'n', '-1', '-e'],
  });
});

test('a URL gives the address, the user, the password, the database and TLS', () => {
  expect(parse('-u rediss://me:p%40ss@[::1]:7000/2')).toMatchObject({
    endpoint: { host: '::1', port: 7000, tls: { rejectUnauthorized: true } },
    user: 'me',
    password: 'p@ss',
    db: 2,
  });
  expect(parse('-u redis://secret@localhost')).toMatchObject({ user: undefined, password: 'secret' });
});

test('a password from the environment draws no warning, and yields to one given with -a', () => {
  const env = { REDISCLI_AUTH: 'quiet' };
  expect(parse('ping', env)).toMatchObject({ password: 'quiet', warnOfPassword: false });
  expect(parse('-a loud ping', env)).toMatchObject({ password: 'loud', warnOfPassword: true });
});

test.each([
  ['--nope', "Unrecognized option '--nope'"],
  ['-p', "Option '-p' needs a value"],
  ['--tls=no', "Option '--tls' takes no value"],
  ['-p 70000', "Invalid port: '70000'"],
  ['-n one', "Invalid database number: 'one'"],
  ['-i soon', "Invalid interval: 'soon'"],
  ['-u http://localhost', '-u needs a redis:// or rediss:// URL'],
  ['--scan --stat', '--scan and --stat cannot be used together'],
  ['--scan user:*', "--scan takes no command, and got 'user:*'"],
  ['--user me', '--user needs a password'],
  ['--cacert ca.pem', '--cacert needs --tls'],
  ['--tls --cacert missing.pem', 'missing.pem'],
  ['-u redis://:100%@host', '% must be written as %25'],
])('%s is refused', (line, message) => {
  expect(() => parse(line)).toThrow(message);
});
