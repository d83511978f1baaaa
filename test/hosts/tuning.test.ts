import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { getPriority } from 'node:os';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startRespite } from '../support/server-process.ts';

// V8's tag for cached code is a hash of its flags, and a large allocation is how a program brings on a collection.
const GUEST = `
  import { cachedDataVersionTag } from 'node:v8';
  const tag = cachedDataVersionTag();
  const { createServer } = await import('respite');
  const server = await createServer({ config: { 'enable-debug-command': true } });
  await server.call('DEBUG', 'POPULATE', 400, 'key', 100_000);
  const pageSizes = [];
  globalThis.ArrayBuffer = new Proxy(ArrayBuffer, {
    construct: (target, [bytes]) => (bytes > 2 ** 20 && pageSizes.push(bytes), new target(bytes)),
  });
  await server.call('FLUSHALL');
  await server.call('MEMORY', 'PURGE');
  await server.call('BLPOP', 'nothing', 0.3);
  await server.close();
  console.log(JSON.stringify({ keepsFlags: cachedDataVersionTag() === tag, pageSizes }));`;

test('an embedded server changes no V8 flag, and brings on no collection when it frees memory', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', GUEST]);
  expect(JSON.parse(stdout)).toEqual({ keepsFlags: true, pageSizes: [] });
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
