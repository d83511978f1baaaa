import { dirname, resolve } from 'node:path';
import { build } from 'rolldown';
import { builtinModules } from './builtin-modules.js';
import { plainFields } from './plain-fields.js';
import { IN_A_FUNCTION, PROGRAM_OUTPUT } from './program-output.js';

const SUFFIX = '?bundle';
/** By convention, other plugins leave alone a module whose ID starts with a NUL. */
const VIRTUAL = '\0bundle:';

async function scriptOf(input) {
  const { output } = await build({
    input,
    platform: 'node',
    plugins: [bundleImport(), plainFields(), builtinModules()],
    write: false,
    output: { ...PROGRAM_OUTPUT, ...IN_A_FUNCTION },
  });
  return JSON.stringify(output[0].code);
}

/**
 * Makes `import source from './program.ts?bundle'` give that program as the text of one script, for Rolldown and
 * Vitest alike. A thread started from a string needs no file at run time, and no user's bundler can break it.
 *
 * `apart` names a file in dist/ for each program that is too large to be loaded by those who never start it.
 */
export function bundleImport(apart = {}) {
  return {
    name: 'bundle-import',
    enforce: 'pre',
    resolveId: {
      filter: { id: /\?bundle$/ },
      async handler(id, importer) {
        const path = resolve(dirname(importer), id.slice(0, -SUFFIX.length));
        const fileName = Object.keys(apart).find((name) => resolve(apart[name]) === path);
        if (!fileName) return `${VIRTUAL}${path}.js`;
        this.emitFile({ type: 'asset', fileName, source: `module.exports = ${await scriptOf(path)};\n` });
        return { id: `./${fileName}`, external: 'absolute' };
      },
    },
    load: {
      filter: { id: new RegExp(`^${VIRTUAL}`) },
      handler: async (id) => `export default ${await scriptOf(id.slice(VIRTUAL.length, -'.js'.length))};`,
    },
  };
}
