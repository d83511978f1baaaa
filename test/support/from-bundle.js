import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';
import { build } from 'rolldown';
import builds from '../../rolldown.config.js';

const ENTRY = resolve('src/index.ts');
const LIBRARY = builds.find(({ output }) => output.entryFileNames === 'server.cjs');

/**
 * A plugin for Vitest that gives tests each module of the server library as the build has rewritten it. The library is
 * built as for dist/, into a folder of `.cache/`, with one more export: its modules by their paths.
 */
export function fromBundle(folderName) {
  const dir = resolve('.cache', folderName);
  const file = resolve(dir, LIBRARY.output.entryFileNames);
  let built;
  return {
    name: 'from-bundle',
    enforce: 'pre',
    async load(id) {
      if (!isSource(id)) return;
      built ??= buildExposed(dir);
      const names = (await built).get(id);
      if (!names) return;
      return `import { createRequire } from 'node:module';
        const exported = createRequire(${JSON.stringify(file)})(${JSON.stringify(file)}).modules[${JSON.stringify(id)}];
        ${names.map((name) => `export const ${name} = exported.${name};`).join('\n')}`;
    },
  };
}

function isSource(id) {
  return /^src[\\/].*\.ts$/.test(relative('.', id));
}

/** Resolves to the names that each module exports. */
async function buildExposed(dir) {
  const { output } = await build({ input: ENTRY, platform: 'node', external: /\?bundle$/, write: false });
  const ids = output.flatMap((chunk) => chunk.moduleIds ?? []).filter(isSource);
  const exposure = `${ids.map((id, i) => `import * as module${i} from ${JSON.stringify(id)};`).join('\n')}
    export const modules = { ${ids.map((id, i) => `${JSON.stringify(id)}: module${i}`).join(', ')} };`;
  const expose = { name: 'expose', transform: (code, id) => (id === ENTRY ? code + exposure : undefined) };
  await build({ ...LIBRARY, plugins: [...LIBRARY.plugins, expose], output: { ...LIBRARY.output, dir } });
  const { modules } = createRequire(import.meta.url)(resolve(dir, LIBRARY.output.entryFileNames));
  return new Map(ids.map((id) => [id, Object.keys(modules[id])]));
}
