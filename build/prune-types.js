// tsc declares every source file. Only those that the public types refer to are shipped.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LIBRARIES } from './library-entries.js';

const ROOT = join('dist', 'types');

const sources = Object.values(LIBRARIES).flatMap(Object.values);
const used = new Set(sources.map((source) => join(ROOT, `${source}.d.ts`)));
for (const file of used)
  for (const [, path] of readFileSync(file, 'utf8').matchAll(/['"](\.[^'"]*)\.ts['"]/g))
    used.add(join(dirname(file), `${path}.d.ts`));

for (const name of readdirSync(ROOT, { recursive: true }))
  if (name.endsWith('.d.ts') && !used.has(join(ROOT, name))) rmSync(join(ROOT, name));
