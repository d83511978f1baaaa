import { dirname, resolve } from 'node:path';
import { build } from 'rolldown';
import { builtinModules } from './builtin-modules.js';
import { licences } from './licences.js';
import { buildPage } from './page-build.js';
import { plainFields } from './plain-fields.js';
import { IN_A_FUNCTION, PROGRAM_OUTPUT } from './program-output.js';

/** By convention, other plugins leave alone a module whose ID starts with a NUL. */
const VIRTUAL = '\0bundle:';

/** What each suffix of an import gives, as source code. */
const BUILDERS = { bundle: scriptOf, page: async (input) => JSON.stringify(await buildPage(input)) };

async function scriptOf(input) {
  const { output } = await build({
    input,
    platform: 'node',
    plugins: [bundleImport(), plainFields(), builtinModules(), licences()],
    write: false,
    output: { ...PROGRAM_OUTPUT, ...IN_A_FUNCTION },
  });
  return JSON.stringify(output[0].code);
}

/**
 * Makes `import source from './program.ts?bundle'` give that program as the text of one script, for Rolldown and
 * Vitest alike. A thread started from a string needs no file at run time, and no user's bundler can break it.
 * `?page` gives a web page's script and style sheet in the same way.
 *
 * `apart` names a file in dist/ for each program that is too large to be loaded by those who never start it.
 */
export function bundleImport(apart = {}) {
  return {
    name: 'bundle-import',
    enforce: 'pre',
    resolveId: {
      filter: { id: /\?(bundle|page)$/ },
      async handler(id, importer) {
        const [file, kind] = id.split('?');
        const path = resolve(dirname(importer), file);
        const fileName = Object.keys(apart).find((name) => resolve(apart[name]) === path);
        if (!fileName) return `${VIRTUAL}${kind}:${path}.js`;
        this.emitFile({ type: 'asset', fileName, source: `module.exports = ${await scriptOf(path)};\n` });
        return { id: `./${fileName}`, external: 'absolute' };
      },
    },
    load: {
      filter: { id: new RegExp(`^${VIRTUAL}`) },
      async handler(id) {
        const [, kind, path] = /^(\w+):(.*)\.js$/.exec(id.slice(VIRTUAL.length));
        return `export default ${await BUILDERS[kind](path)};`;
      },
    },
  };
}
