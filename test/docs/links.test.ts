import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { brokenLinks, linksOf } from '../support/markdown-links.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const NOT_SOURCE = /^(\..*|node_modules|dist|data)$/;

const pages = readdirSync(ROOT, { withFileTypes: true })
  .filter(({ name }) => !NOT_SOURCE.test(name))
  .flatMap((entry) =>
    entry.isDirectory()
      ? readdirSync(join(ROOT, entry.name), { recursive: true }).map((name) => join(entry.name, name))
      : [entry.name],
  )
  .filter((path) => path.endsWith('.md'))
  .map((path) => path.replaceAll(sep, '/'));

test('every link in the repository leads to a file, and every anchor to a heading', () => {
  expect(pages).toContain('docs/internals/architecture.md');
  expect(brokenLinks(ROOT, pages)).toEqual([]);
});

test('the README links to every guide', () => {
  const linked = linksOf(join(ROOT, 'README.md'));
  expect(pages.filter((page) => /^docs\/[^/]+$/.test(page) && !linked.includes(page))).toEqual([]);
});

test('the check finds a missing file, a missing heading and a link out of the folder', () => {
  const root = scratchDirectory({
    'a.md': '[ok](b.md#run-respite-cli) [ok](b.md#用法-1) `[code](x)` [1](c.md) ![2](b.md#comment) [3](#b) [4](..)',
    'b.md': '# B\n## Run `respite cli`\n## 用法\n## 用法\n```sh\n# comment\n```\n',
  });
  expect(brokenLinks(root, ['a.md'])).toEqual(['a.md: c.md', 'a.md: b.md#comment', 'a.md: #b', 'a.md: ..']);
});
