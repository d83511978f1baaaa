// tsc declares every source file. Only those that the public types refer to are shipped.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = join('dist', 'types');

const entries = readdirSync('dist').filter((name) => name.endsWith('.d.ts'));
const used = new Set(entries.map((name) => join('dist', name)));
for (const file of used)
  for (const [, path] of readFileSync(file, 'utf8').matchAll(/['"](\.[^'"]*)\.[jt]s['"]/g))
    used.add(join(dirname(file), `${path}.d.ts`));

for (const name of readdirSync(ROOT, { recursive: true }))
  if (name.endsWith('.d.ts') && !used.has(join(ROOT, name))) rmSync(join(ROOT, name));
