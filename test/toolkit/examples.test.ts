import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { RESPITE, ServerProcess } from '../support/server-process.ts';

const root = new URL('../../', import.meta.url);
const read = (path) => readFileSync(new URL(path, root), 'utf8');
const filesIn = (folder) => readdirSync(new URL(folder, root)).map((name) => folder + name);

let server: ServerProcess;
beforeAll(async () => {
  server = await ServerProcess.start(RESPITE);
});
afterAll(() => server.stop('SIGKILL'));

/** The program must end by itself, having printed what the comments beside its `console.log` calls say. */
async function expectOutput(program) {
  const shown = [...program.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => line);
  const env = { ...process.env, FORCE_COLOR: undefined, REDIS_URL: `redis://127.0.0.1:${server.port}` };
  const args = ['--input-type=module', '--eval', program];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: fileURLToPath(root),
    env,
    timeout: 50_000,
  });
  expect(stdout.trimEnd().split('\n')).toEqual(shown);
}

test.concurrent.each(filesIn('examples/'))('%s prints what it says', (path) => expectOutput(read(path)));

const connect = `import { Redis } from 'ioredis'; const redis = new Redis(process.env.REDIS_URL);`;
const blocks = ['docs/toolkit.md', ...filesIn('docs/toolkit/')].flatMap((path) =>
  [...read(path).matchAll(/^```js\n(.*?)^```/gms)].map(([, code], index) => [index + 1, path, code]),
);
test.concurrent.each(blocks)('example %i of %s prints what it says', (_, __, code) =>
  expectOutput(code.includes('new Redis') ? code : `${connect}\n${code}\nawait redis.quit();`),
);

test("the built toolkit loads none of the server's code, and no package", () =>
  expectOutput(`
    import { readFileSync } from 'node:fs';
    import { createRequire } from 'node:module';
    const require = createRequire(import.meta.url);
    const loaded = () => Object.keys(require.cache);
    const hasServer = () => loaded().some((path) => readFileSync(path, 'utf8').includes('Operation against a key'));
    require('respite/toolkit');
    console.log(hasServer(), loaded().some((path) => !/dist.[a-z]+[.]cjs$/.test(path))); // false false
    require('respite');
    console.log(hasServer()); // true
  `));
