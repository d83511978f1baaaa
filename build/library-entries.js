import { resolve } from 'node:path';

/**
 * The libraries in dist/, each with the entries that it holds and their sources in src/. Entries of one library share
 * its code: the server is too big to ship or to load twice.
 */
const LIBRARIES = {
  server: { index: 'index', testing: 'testing/index', 'server-access': 'presets/server-access' },
  patterns: { toolkit: 'toolkit/index' },
};

/** Only the package's own files load these, and only by `require`. */
const PRIVATE_ENTRIES = ['server-access'];

/** By convention, other plugins leave alone a module whose ID starts with a NUL. */
const ROOT_MODULE = '\0library';

const pathOf = (source) => resolve('src', `${source}.ts`);

/**
 * Ships a library once, as CommonJS, behind tiny files for `import` and `require`. Jest cannot require an ES module,
 * and one copy means that both ways give the same classes. Each entry gets what its own source exports by name.
 */
export function libraryEntries(libraryName, entries = LIBRARIES[libraryName]) {
  return {
    name: 'library-entries',
    options: (options) => ({ ...options, input: ROOT_MODULE }),
    resolveId: (id) => (id === ROOT_MODULE ? id : undefined),
    load(id) {
      if (id !== ROOT_MODULE) return;
      return Object.values(entries)
        .map((source) => `export * from ${JSON.stringify(pathOf(source))};`)
        .join('\n');
    },
    generateBundle(_, bundle) {
      const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source: `${source}\n` });
      const library = bundle[`${libraryName}.cjs`];
      // Node reads pure ASCII much faster.
      for (const chunk of Object.values(bundle).filter(({ type }) => type === 'chunk'))
        chunk.code = chunk.code.replace(/[\x80-\xff]/g, (char) => `\\x${char.charCodeAt(0).toString(16)}`);
      for (const [entry, source] of Object.entries(entries)) {
        const names = this.getModuleInfo(pathOf(source)).exports;
        const lost = names.find((name) => !library.exports.includes(name));
        if (lost) this.error(`src/${source}.ts must export by name, and no name of another entry: it has ${lost}`);
        // Named one by one, or Node would scan the whole library for exports on every import.
        const assignments = names.map((name) => `exports.${name} = library.${name};`);
        emit(`${entry}.cjs`, [`const library = require('./${libraryName}.cjs');`, ...assignments].join('\n'));
        if (PRIVATE_ENTRIES.includes(entry)) continue;
        emit(`${entry}.js`, `export { ${names.join(', ')} } from './${entry}.cjs';`);
        for (const suffix of ['d.ts', 'd.cts']) emit(`${entry}.${suffix}`, `export * from './types/${source}.js';`);
      }
      emit('types/package.json', '{ "type": "commonjs" }');
    },
  };
}
