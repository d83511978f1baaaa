import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { freePort, RESPITE } from '../support/server-process.ts';

test('the guide in docs/sentinel.md runs as it is written, on free ports', { timeout: 180_000 }, async () => {
  const page = readFileSync(new URL('../../docs/sentinel.md', import.meta.url), 'utf8');
  let script = Array.from(page.matchAll(/^```sh\n(.*?)^```/gms), ([, block]) => block).join('');
  const ports = new Map<string, number>();
  for (const port of new Set(script.match(/\b2?63\d\d\b/g))) ports.set(port, await freePort());
  script = script.replace(/\b2?63\d\d\b/g, (port) => String(ports.get(port)));
  const prelude = `set -e
    trap 'kill -9 $(cat */pid 2>/dev/null) 2>/dev/null || true' EXIT
    respite() { "$NODE" "$CLI" "$@"; }
  `;
  const env = { ...process.env, NODE: RESPITE[0], CLI: RESPITE[1] };
  const { stdout } = await promisify(execFile)('bash', ['-c', prelude + script], {
    cwd: scratchDirectory(),
    env,
    timeout: 170_000,
  });
  expect(stdout).toMatch(/OK\nhello\n$/);
});
