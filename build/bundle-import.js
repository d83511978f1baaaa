import { dirname, resolve } from 'node:path';
import { build } from 'rolldown';
import { plainFields } from './plain-fields.js';

const SUFFIX = '?bundle';
/** By convention, other plugins leave alone a module whose ID starts with a NUL. */
const VIRTUAL = '\0bundle:';

/**
 * Makes `import source from './program.ts?bundle'` give that program as the text of one script, for Rolldown and
 * Vitest alike. A thread started from a string needs no file at run time, and no user's bundler can break it.
 */
export function bundleImport() {
  return {
    name: 'bundle-import',
    enforce: 'pre',
    resolveId(id, importer) {
      if (id.endsWith(SUFFIX)) return `${VIRTUAL}${resolve(dirname(importer), id.slice(0, -SUFFIX.length))}.js`;
    },
    async load(id) {
      if (!id.startsWith(VIRTUAL)) return;
      const { output } = await build({
        input: id.slice(VIRTUAL.length, -'.js'.length),
        platform: 'node',
        plugins: [plainFields()],
        write: false,
        output: { format: 'cjs', comments: false },
      });
      return `export default ${JSON.stringify(output[0].code)};`;
    },
  };
}
