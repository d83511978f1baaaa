// `npm run playground`: writes the site to a folder, and serves that on loopback.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { preview } from 'vite';
import { buildSite } from './build.js';

const FOLDER = fileURLToPath(new URL('../../.cache/playground', import.meta.url));

const { values } = parseArgs({
  options: { port: { type: 'string', default: '4173' }, 'build-only': { type: 'boolean' } },
});
if (!/^\d{1,5}$/.test(values.port) || Number(values.port) > 65_535) {
  console.error(`--port must be a number from 0 to 65535, not ${values.port}`);
  process.exit(1);
}

const files = await buildSite();
rmSync(FOLDER, { recursive: true, force: true });
for (const [name, contents] of Object.entries(files)) {
  mkdirSync(dirname(join(FOLDER, name)), { recursive: true });
  writeFileSync(join(FOLDER, name), contents);
}
console.log(`The site is in ${FOLDER}`);

if (!values['build-only']) {
  const server = await preview({
    configFile: false,
    appType: 'mpa',
    build: { outDir: FOLDER },
    preview: { host: '127.0.0.1', port: Number(values.port) },
  });
  console.log(`The playground is at ${server.resolvedUrls.local[0]}`);
}
