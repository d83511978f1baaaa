import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { describeWith, firstMissing } from '../support/interop.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { EXPECTED } from './expected.ts';

const MAIN = fileURLToPath(new URL('main.js', import.meta.url));
const RUNTIMES = { Node: [process.execPath], Bun: ['bun'], Deno: ['deno', 'run', '--allow-all', '--no-code-cache'] };
const env = { ...process.env, DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' };

for (const [name, [program, ...args]] of Object.entries(RUNTIMES)) {
  describeWith(name, firstMissing(program), () => {
    test('runs the program, also with the server on a thread', { timeout: 180_000 }, async () => {
      const { stdout } = await promisify(execFile)(program, [...args, MAIN, scratchDirectory()], {
        env,
        timeout: 170_000,
      });
      expect(JSON.parse(stdout)).toEqual({ ...EXPECTED, thread: EXPECTED.commands });
    });
  });
}
