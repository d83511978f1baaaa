import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';
import { build } from 'rolldown';
import builds from '../../rolldown.config.js';

const ENTRY = resolve('src/index.ts');
const PACKAGE_OR_PROGRAM = /^[@a-z][^:]|\?(bundle|page)$/;
const LIBRARY = builds.find(({ output }) => output.entryFileNames === 'server.cjs');

/**
 * A plugin for Vitest that gives these tests the server library as the build has rewritten it. The library is built as
 * for dist/, into a folder of `.cache/`, with one more export: the modules that the tests import, by their paths.
 */
export function fromBundle(folderName, testFiles) {
  const dir = resolve('.cache', folderName);
  const file = resolve(dir, LIBRARY.output.entryFileNames);
  let built;
  return {
    name: 'from-bundle',
    enforce: 'pre',
    async load(id) {
      if (!isSource(id)) return;
      built ??= importedBy(testFiles).then((ids) => buildExposed(dir, ids));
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

/** The library's modules that tests import. Exporting the others too would keep the build from splitting off its parts. */
async function importedBy(testFiles) {
  const library = new Set(await modulesOf([ENTRY], () => false));
  const imported = new Set();
  await modulesOf(testFiles, (id) => library.has(id) && Boolean(imported.add(id)));
  return [...imported].sort();
}

/** What these files import, directly or not, short of packages and of the modules at which it is told to stop. */
async function modulesOf(files, stopsAt) {
  const external = (id, _importer, isResolved) => (isResolved ? stopsAt(id) : PACKAGE_OR_PROGRAM.test(id));
  const input = files.map((file) => resolve(file));
  const { output } = await build({
    input,
    external,
    platform: 'node',
    treeshake: false,
    write: false,
    logLevel: 'silent',
  });
  return output.flatMap((chunk) => chunk.moduleIds ?? []);
}

/** Resolves to the names that each module exports. */
async function buildExposed(dir, ids) {
  const exposure = `${ids.map((id, i) => `import * as module${i} from ${JSON.stringify(id)};`).join('\n')}
    export const modules = { ${ids.map((id, i) => `${JSON.stringify(id)}: module${i}`).join(', ')} };`;
  const expose = { name: 'expose', transform: (code, id) => (id === ENTRY ? code + exposure : undefined) };
  await build({
    ...LIBRARY,
    checks: { bundlerTimings: false },
    plugins: [...LIBRARY.plugins, expose],
    output: { ...LIBRARY.output, dir },
  });
  const { modules } = createRequire(import.meta.url)(resolve(dir, LIBRARY.output.entryFileNames));
  return new Map(ids.map((id) => [id, Object.keys(modules[id])]));
}
