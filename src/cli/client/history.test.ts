import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mayHoldSecret } from '../../remote/secret-lines.ts';
import { HISTORY_LINES, History } from './history.ts';

function historyPath() {
  const dir = mkdtempSync(join(tmpdir(), 'respite-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return join(dir, 'history');
}

test.each([
  'AUTH secret',
  ' "auth" user secret',
  '3 auth secret',
  'auth "secret',
  'hello 3 setname me auth user secret',
  'acl setuser me on >secret',
  'config set maxmemory 1mb requirepass secret',
  'CONFIG SET masterauth secret',
  'config set tls-key-file-pass secret',
  'migrate host 1 key 0 100 auth2 user secret',
  'sentinel set main auth-pass secret',
])('%s is never saved', (line) => {
  expect(mayHoldSecret(line)).toBe(true);
});

test('ordinary lines come back, newest first, from a file that only its owner can read', () => {
  const path = historyPath();
  writeFileSync(path, 'ping\r\n', { mode: 0o644 });
  const history = new History(path);
  history.load();
  for (const line of ['get auth', 'auth secret', 'hello 3']) history.add(line);
  expect(new History(path).load()).toEqual(['hello 3', 'get auth', 'ping']);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('the file does not grow without bound', () => {
  const path = historyPath();
  writeFileSync(path, 'ping\n'.repeat(3 * HISTORY_LINES));
  new History(path).load();
  expect(readFileSync(path, 'utf8')).toBe('ping\n'.repeat(HISTORY_LINES));
});
