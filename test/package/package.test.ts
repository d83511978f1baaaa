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
import { brokenLinks } from '../support/markdown-links.ts';
import { ServerProcess } from '../support/server-process.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCES =
  /^(build|docs|examples|src|\.gitignore|LICENSE|.*\.md|package.*\.json|rolldown\.config\.js|tsconfig.*\.json)$/;
const BUNDLED = ['@noble/hashes', '@orama/stemmers', 'double-metaphone', 'pathe', 'porter2', 'preact', 'uplot'];
const BUILD_TOOLS = [...BUNDLED, '@types/node', 'rolldown', 'typescript'];
const TEST_TOOLS = ['jest', 'jest-environment-jsdom', 'jsdom', 'vitest', 'bullmq', 'redis', '@upstash', '@vercel'];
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
  expect(await run(project, 'npx', '--no', '--', 'respite', '--version')).toContain('v=8.8');
  const executable = join(project, 'node_modules/.bin/respite');
  const server = await ServerProcess.start([executable]);
  const reply = await run(project, executable, 'cli', '-p', String(server.port), 'PING').finally(() => server.stop());
  expect(reply).toBe('PONG\n');
}

async function expectToCompile(project, source) {
  for (const file of ['use.mts', 'use.cts']) cpSync(new URL(source, import.meta.url), join(project, file));
  const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
  const options = ['--noEmit', '--strict', '--module', 'node16', '--target', 'es2022', ...types];
  const compiling = run(project, join(ROOT, 'node_modules/.bin/tsc'), ...options, 'use.mts', 'use.cts');
  expect(await compiling.catch((error) => error.stdout)).toBe('');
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

  test('is under 4 MB, and passes publint and arethetypeswrong', async () => {
    expect(statSync(tarball).size).toBeLessThan(4_000_000);
    const { messages } = await publint({
      pkgDir: join(project, 'node_modules/respite'),
      pack: false,
      level: 'warning',
    });
    expect(messages).toEqual([]);
    const bytes = new Uint8Array(readFileSync(tarball));
    expect((await checkPackage(createPackageFromTarballData(bytes))).problems).toEqual([]);
  });

  test('has the docs, and every link in them works', () => {
    const installed = join(project, 'node_modules/respite');
    const pages = readdirSync(installed, { recursive: true }).filter((path) => path.endsWith('.md'));
    expect(pages).toContain(join('docs', 'testing.md'));
    expect(brokenLinks(installed, pages)).toEqual([]);
  });

  test('works by import, by require and as an executable', () => expectToWork(project));

  test('serves REST, shares a server, backs it up, and keeps an uncaught error short', async () => {
    cpSync(new URL('in-an-application.mjs', import.meta.url), join(project, 'in-an-application.mjs'));
    expect(await run(project, process.execPath, 'in-an-application.mjs')).toBe('42\n');
  });

  test('has types for import and require', () => expectToCompile(project, 'typed-use.ts'));

  test.each(['esm', 'cjs'])('runs in an application that esbuild has bundled as %s', async (format) => {
    const outfile = join(scratch, format === 'esm' ? 'bundle.mjs' : 'bundle.cjs');
    const entryPoints = [join(project, 'application.mjs')];
    await build({ entryPoints, outfile, format, bundle: true, minify: true, platform: 'node' });
    expect(await run(scratch, process.execPath, outfile)).toBe('42\n');
  });
});

describe("a project's own tests", { timeout: TIMEOUT_MS }, () => {
  const jest = [join(ROOT, 'node_modules/jest/bin/jest.js')];
  const vitest = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'];
  const projects = {};

  // The runners and clients are this checkout's, which spares hundreds of downloads.
  beforeAll(async () => {
    for (const ioredis of ['ioredis', 'ioredis5']) {
      const project = await install(`with-${ioredis}`, tarball);
      cpSync(new URL('project', import.meta.url), project, { recursive: true });
      for (const name of ['ioredis', ...TEST_TOOLS]) {
        const source = join(ROOT, 'node_modules', name === 'ioredis' ? ioredis : name);
        symlinkSync(source, join(project, 'node_modules', name), 'junction');
      }
      projects[ioredis] = project;
    }
  }, TIMEOUT_MS);

  /** Resolves once the runner has exited by itself. The variables stand for a real server's, which must not be used. */
  function runNode(project, ...args) {
    const env = { ...process.env, NO_COLOR: '1', REDIS_URL: 'redis://real.invalid', REDIS_HOST: 'real.invalid' };
    return promisify(execFile)(process.execPath, args, { cwd: project, env, timeout: 120_000 }).then(
      ({ stdout, stderr }) => stdout + stderr,
    );
  }

  test('pass in Jest, and leave no handle', async () => {
    const output = await runNode(projects.ioredis, ...jest, '--detectOpenHandles');
    expect(output).toContain('Test Suites: 6 passed, 6 total');
    expect(output).not.toMatch(/open handle|did not exit|Warning/);
  });

  test("pass in Jest's parallel workers", async () => {
    const output = await runNode(projects.ioredis, ...jest, '--no-cache', '--maxWorkers=2', 'forgetful', 'skipped');
    expect(output).toContain('Test Suites: 2 passed, 2 total');
    expect(output).not.toContain('failed to exit');
  });

  test('end in Jest when a file fails to load', async () => {
    const config = { transform: {}, setupFilesAfterEnv: ['respite/jest'], testMatch: ['**/broken.spec.cjs'] };
    await expect(runNode(projects.ioredis, ...jest, '-i', `--config=${JSON.stringify(config)}`)).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringContaining('This file fails to load'),
    });
  });

  test('pass in Vitest', async () => {
    expect(await runNode(projects.ioredis, ...vitest)).toContain('Test Files  8 passed (8)');
  });

  test('pass on ioredis 5', async () => {
    // BullMQ would load the ioredis that lies beside it, which is the other one.
    const output = await runNode(projects.ioredis5, ...jest, 'swap', '--testNamePattern=^(?!BullMQ)');
    expect(output).toContain('Test Suites: 1 passed, 1 total');
  });

  test('pass in node:test, by its recipe', async () => {
    const args = ['--import', './node/setup.mjs', '--test', '--test-reporter=tap', 'node/recipe.spec.mjs'];
    expect(await runNode(projects.ioredis, ...args)).toContain('# pass 1');
  });

  test('can use respite/ioredis without a runner, beside real clients', async () => {
    expect(await runNode(projects.ioredis, 'node/swap.mjs')).toBe('null\n');
  });

  test.each(['ioredis', 'ioredis5'])('have types for import and require, with %s', (ioredis) =>
    expectToCompile(projects[ioredis], 'typed-presets.ts'),
  );
});

test('an install from git builds itself and works', { timeout: TIMEOUT_MS }, async () => {
  await expectToWork(await install('from-git', `git+${pathToFileURL(join(scratch, 'source'))}`));
});
