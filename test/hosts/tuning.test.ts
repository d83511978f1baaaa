import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { getPriority } from 'node:os';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { RESPITE, startRespite } from '../support/server-process.ts';

const PRINT_FLAGS = "process.getBuiltinModule('node:v8').setFlagsFromString = console.log;";

// A large allocation is how a program brings on a collection.
const GUEST = `${PRINT_FLAGS}
  let pages = 0;
  globalThis.ArrayBuffer = new Proxy(ArrayBuffer, {
    construct: (target, [bytes]) => (bytes > 2 ** 20 && pages++, new target(bytes)),
  });
  const { createServer } = await import('respite');
  const server = await createServer({ config: { 'enable-debug-command': true } });
  await server.call('DEBUG', 'POPULATE', 400, 'key', 100_000);
  const filled = pages;
  await server.call('FLUSHALL');
  await server.call('MEMORY', 'PURGE');
  await server.call('BLPOP', 'nothing', 0.3);
  await server.close();
  console.log(filled > 0, pages - filled);`;

async function outputOf(...args: string[]): Promise<string> {
  return (await promisify(execFile)(process.execPath, args)).stdout;
}

test('an embedded server changes no V8 flag, and brings on no collection when it frees memory', async () => {
  expect(await outputOf('--input-type=module', '--eval', GUEST)).toBe('true 0\n');
});

test.each([
  ['11.3.244.8', true],
  ['99.1.0', false],
])('whether the executable tunes V8 %s is %s', async (version, isTuned) => {
  const preload = `${PRINT_FLAGS} Object.defineProperty(process.versions, 'v8', { value: '${version}' });`;
  const output = await outputOf('--import', `data:text/javascript,${preload}`, RESPITE[1], '--version');
  expect(output.startsWith('--')).toBe(isTuned);
});

test.runIf(process.platform === 'linux')(
  "the threads that sync the executable's files keep their priority",
  async () => {
    const server = await startRespite({ args: ['--appendonly', 'yes'] });
    onTestFinished(async () => void (await server.stop()));
    await (await server.connect()).call('SAVE');
    const priorities = readdirSync(`/proc/${server.pid}/task`).map((thread) => getPriority(Number(thread)));
    expect(new Set(priorities)).toEqual(new Set([getPriority()]));
  },
);
