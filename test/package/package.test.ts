import { execFile } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { build } from 'esbuild';
import { publint } from 'publint';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ServerProcess } from '../support/server-process.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCES = /^(build|src|\.gitignore|LICENSE|README\.md|package.*\.json|rolldown\.config\.js|tsconfig.*\.json)$/;
const BUILD_TOOLS = ['@types/node', 'rolldown', 'typescript'];
const TIMEOUT_MS = 400_000;

let scratch: string;
let tarball: string;

async function run(cwd, program, ...args) {
  // What npm tells the scripts of this package would mislead it about the others.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
  );
  return (await promisify(execFile)(program, args, { cwd, env, timeout: TIMEOUT_MS })).stdout;
}

async function install(name, source) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source);
  cpSync(new URL('application.mjs', import.meta.url), join(project, 'application.mjs'));
  return project;
}

async function expectToWork(project) {
  const asCommonJs = readFileSync(join(project, 'application.mjs'), 'utf8').replace(
    /^import (.*) from (.*);/gm,
    'const $1 = require($2);',
  );
  writeFileSync(join(project, 'application.cjs'), asCommonJs);
  expect(await run(project, process.execPath, 'application.mjs')).toBe('42\n');
  expect(await run(project, process.execPath, 'application.cjs')).toBe('42\n');
  expect(await run(project, 'npx', '--no', '--', 'respite', '--version')).toContain('v=7.4');
  const executable = join(project, 'node_modules/.bin/respite');
  const server = await ServerProcess.start([executable]);
  const reply = await run(project, executable, 'cli', '-p', String(server.port), 'PING').finally(() => server.stop());
  expect(reply).toBe('PONG\n');
}

// Packing builds, so it works on a copy: other tests are using this checkout's dist.
beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), 'respite-package-'));
  const copy = join(scratch, 'source');
  for (const name of readdirSync(ROOT).filter((each) => SOURCES.test(each)))
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  // npm installs a git dependency's dev packages in order to build it, and the hundreds for tests would take minutes.
  const manifest = JSON.parse(readFileSync(join(copy, 'package.json'), 'utf8'));
  const devDependencies = Object.fromEntries(BUILD_TOOLS.map((name) => [name, manifest.devDependencies[name]]));
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, devDependencies, overrides: undefined }));
  await run(copy, 'git', 'init');
  await run(copy, 'git', 'add', '.');
  await run(
    copy,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-qm',
    'Copy',
  );
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
  tarball = join(copy, (await run(copy, 'npm', 'pack')).trim().split('\n').at(-1));
}, TIMEOUT_MS);

afterAll(() => rmSync(scratch, { recursive: true }));

describe('the tarball', { timeout: TIMEOUT_MS }, () => {
  let project: string;
  beforeAll(async () => {
    project = await install('from-tarball', tarball);
  }, TIMEOUT_MS);

  test('is under 1 MB, and passes publint and arethetypeswrong', async () => {
    expect(statSync(tarball).size).toBeLessThan(1_000_000);
    const { messages } = await publint({
      pkgDir: join(project, 'node_modules/respite'),
      pack: false,
      level: 'warning',
    });
    expect(messages).toEqual([]);
    const bytes = new Uint8Array(readFileSync(tarball));
    expect((await checkPackage(createPackageFromTarballData(bytes))).problems).toEqual([]);
  });

  test('works by import, by require and as an executable', () => expectToWork(project));

  test('has types for import and require', async () => {
    for (const file of ['use.mts', 'use.cts']) cpSync(new URL('typed-use.ts', import.meta.url), join(project, file));
    const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
    const options = ['--noEmit', '--strict', '--module', 'node16', '--target', 'es2022', ...types];
    expect(
      await run(project, join(ROOT, 'node_modules/.bin/tsc'), ...options, 'use.mts', 'use.cts').catch(
        (error) => error.stdout,
      ),
    ).toBe('');
  });

  test.each(['esm', 'cjs'])('runs in an application that esbuild has bundled as %s', async (format) => {
    const outfile = join(scratch, format === 'esm' ? 'bundle.mjs' : 'bundle.cjs');
    const entryPoints = [join(project, 'application.mjs')];
    await build({ entryPoints, outfile, format, bundle: true, minify: true, platform: 'node' });
    expect(await run(scratch, process.execPath, outfile)).toBe('42\n');
  });
});

test('an install from git builds itself and works', { timeout: TIMEOUT_MS }, async () => {
  await expectToWork(await install('from-git', `git+${pathToFileURL(join(scratch, 'source'))}`));
});
