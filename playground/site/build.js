import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildPage } from '../../build/page-build.js';
import { html } from '../../src/cli/inspect/formats/markup.ts';
import { STEPS } from '../lessons/steps.ts';

const pathOf = (fromRoot) => fileURLToPath(new URL(`../../${fromRoot}`, import.meta.url));
const read = (fromRoot) => readFileSync(pathOf(fromRoot), 'utf8');

/** Every file of the static site, by its name. All links are relative, so it works under any path of any host. */
export async function buildSite() {
  const [page, worker] = await Promise.all(
    ['main.tsx', 'worker.ts'].map((entry) => buildPage(pathOf(`playground/${entry}`))),
  );
  const sources = Object.values(STEPS).flatMap((steps) => steps.flatMap((step) => step.sources));
  return {
    'index.html': read('playground/site/index.html'),
    'page.js': page.script,
    'page.css': page.style,
    'worker.js': worker.script,
    'source.css': read('src/ui/styles/tokens.css') + read('playground/site/source.css'),
    ...Object.fromEntries(sources.map((path) => [`source/${path}.html`, sourcePage(path)])),
  };
}

function sourcePage(path) {
  const lines = read(path).trimEnd().split('\n');
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${path}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${'../'.repeat(path.split('/').length)}source.css">
<h1>${path}</h1>
<ol>${lines.map((line) => html`<li class="${/^\s*(\/\/|\/?\*)/.test(line) ? 'comment' : ''}">${line}</li>`)}</ol>`
    .source;
}
