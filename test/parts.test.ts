import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { createFeatures } from '../src/server/features.ts';
import { tallies } from './plug-in/tally.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { ServerProcess } from './support/server-process.ts';
import { testServer } from './support/test-server.ts';

const DIST = fileURLToPath(new URL('../dist', import.meta.url));
const ALWAYS_LOADED = ['rolldown-runtime'];

function partsLoadedBy(commands: string[]) {
  const program = `require('./index.cjs').createServer().then(async (server) => {
    for (const command of ${JSON.stringify(commands)}) await server.call(...command.split(' '));
    await server.close();
    console.log(Object.keys(require.cache).join(' '));
  })`;
  const files = execFileSync(process.execPath, ['-e', program], { cwd: DIST, encoding: 'utf8' });
  const parts = Array.from(files.matchAll(/server\.([\w-]+)\.cjs/g), ([, name]) => name);
  return parts.filter((name) => !ALWAYS_LOADED.includes(name));
}

test('a server loads no part of the package that it does not use', () => {
  const everyday = ['HELLO 3', 'INFO', 'CLIENT SETNAME a', 'SET k v', 'HSET h f v', 'ZADD z 1 m', 'FLUSHALL'];
  expect(partsLoadedBy(everyday)).toEqual([]);
  expect(partsLoadedBy(['SETBIT flags 1 1'])).toEqual(['bitmaps']);
});

test('every part is a function of the program', () => {
  const parts = readdirSync(DIST).filter((name) => /^(server|cli)\..+\.cjs$/.test(name));
  expect(parts.length).toBeGreaterThan(10);
  for (const part of parts) expect(createRequire(import.meta.url)(`${DIST}/${part}`)).toBeTypeOf('function');
});

test.each(createFeatures().flatMap(({ deferred }) => deferred ?? []))(
  'the deferred feature of $prefixes has commands, and its prefixes cover them',
  ({ prefixes }) => {
    const { commands, deferred } = testServer().engine;
    const countBefore = commands.installed.length;
    deferred.install(prefixes[0]);
    const names = commands.installed.slice(countBefore).map(({ name }) => name);
    expect(names).not.toEqual([]);
    expect(names.filter((name) => !prefixes.some((prefix) => name.startsWith(prefix)))).toEqual([]);
  },
);

test('a fresh server restores a value of a type that it has not used', () => {
  const source = testServer();
  source.run('BF.ADD filter item');
  const target = testServer();
  expect(target.run('RESTORE', 'filter', 0, source.run('DUMP filter'))).toBe('OK');
  expect(target.run('TYPE filter')).toBe(source.run('TYPE filter'));
});

test('the executable outlives its files', async () => {
  const copy = `${scratchDirectory()}/dist`;
  cpSync(DIST, copy, { recursive: true, filter: (path) => /(dist|cli\.[\w.-]+)$/.test(path) });
  cpSync(`${copy}/cli.js`, `${copy}/cli.mjs`);
  const server = await ServerProcess.start([process.execPath, `${copy}/cli.mjs`]);
  onTestFinished(() => server.stop());
  rmSync(copy, { recursive: true });
  expect(await (await server.connect()).call('EVAL', 'return 7', 0)).toMatchObject({ value: 7 });
});

test('a feature that cannot be loaded is logged, and tried again', () => {
  let isBroken = true;
  const load = () => (isBroken ? JSON.parse('{') : tallies);
  const { run, log } = testServer({ features: [{ deferred: { prefixes: ['tally'], load } }], replays: false });
  expect(run('TALLY.PUSH k 1')).toMatchObject({ message: expect.stringContaining('unknown command') });
  expect(log.join()).toContain("Can't load the commands that start with tally");
  isBroken = false;
  expect(run('TALLY.PUSH k 1')).toBe('OK');
});
