import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launch, runProgram } from '../support/run-program.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { freePort, RESPITE } from '../support/server-process.ts';

test.skipIf(process.platform === 'win32')('the examples in docs/cli.md run', { timeout: 120_000 }, async () => {
  const page = readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8').replaceAll(
    '6379',
    `${await freePort()}`,
  );
  const [serve, ...uses] = Array.from(page.matchAll(/^```sh\n(.*?)^```/gms), ([, block]) => block);
  const options = { cwd: scratchDirectory(), env: { NODE: RESPITE[0], CLI: RESPITE[1] } };
  // The first example keeps its terminal.
  const server = launch(
    ['bash'],
    ['-ec', `respite() { exec "$NODE" "$CLI" "$@" --repl-diskless-sync-delay 0; }\n${serve}`],
    options,
  );
  await server.sees('Ready to accept');
  const { stdout, ...rest } = await runProgram(
    ['bash'],
    ['-ec', `respite() { "$NODE" "$CLI" "$@"; }\n${uses.join('')}`],
    options,
  );
  expect(rest).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/^Ada\n.*^\{"name":"Grace"\}\n.*errors: 0, replies: 2\n42\nSaved .*^5 keys in/ms);
});
