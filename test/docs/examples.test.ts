import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/**
 * In these pages, each `ts` or `js` block is a whole program that must end by itself, without an error. A block that
 * opens with a file's name, as in `// vitest.config.mjs`, is that file, beside each program of its page.
 */
const PAGES = ['README.md', 'README.zh-CN.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  // The toolkit's examples need a running server, which test/toolkit/examples.test.ts gives them.
  .filter((page) => page.endsWith('.md') && page !== 'docs/toolkit.md');

const examples = PAGES.flatMap((page) => {
  const text = readFileSync(join(ROOT, page), 'utf8');
  const blocks = Array.from(text.matchAll(/^```[tj]s\r?\n(.*?)^```/gms), ({ 1: code, index }) => ({
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    name: /^\/\/ ([\w.-]+\.[cm]?js)\r?\n/.exec(code)?.[1],
    code,
  }));
  const files = blocks.filter(({ name }) => name);
  return blocks.filter(({ name }) => !name).map((block) => ({ ...block, files }));
});

/** The file that an example goes in, and Node's arguments to run it. */
function runnerFor(code) {
  const inPackage = (path) => join(ROOT, 'node_modules', path);
  if (code.includes("from 'vitest'")) return ['example.test.mjs', inPackage('vitest/vitest.mjs'), 'run'];
  if (/\bjest\.(mock|useFakeTimers)\(/.test(code))
    return ['example.test.cjs', inPackage('jest/bin/jest.js'), '--transform={}'];
  const file = code.includes('require(') ? 'example.cjs' : 'example.mjs';
  return [file, file];
}

test.for(examples)('the example at $place runs', { timeout: 120_000 }, async ({ code, files }, { onTestFinished }) => {
  // Inside the package, the name 'respite' means the package itself, as built.
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const cwd = mkdtempSync(join(ROOT, '.cache', 'example-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const [file, ...args] = runnerFor(code);
  writeFileSync(join(cwd, file), transformSync(code, { loader: 'ts', target: 'node20' }).code);
  writeFileSync(join(cwd, 'vitest.config.mjs'), 'export default {};');
  writeFileSync(join(cwd, 'jest.config.cjs'), 'module.exports = {};');
  for (const { name, code } of files) writeFileSync(join(cwd, name), code);
  await promisify(execFile)(process.execPath, args, { cwd, timeout: 110_000 });
});
