/** Each entry of the package: the chunk that holds it, and its source. */
const ENTRIES = {
  index: { chunk: 'server', source: 'index' },
  testing: { chunk: 'server', source: 'testing/index' },
  toolkit: { chunk: 'patterns', source: 'toolkit/index' },
};

/** The server is too big to ship twice more, so `respite` and `respite/testing` share it. */
const isTesting = (name) => name.startsWith('start');

/**
 * Ships a library once, as CommonJS, behind tiny files for `import` and `require`. Jest cannot require an ES module,
 * and one copy means that both ways give the same classes.
 */
export function libraryEntries(chunkName) {
  return {
    name: 'library-entries',
    generateBundle(_, bundle) {
      const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source: `${source}\n` });
      const library = bundle[`${chunkName}.cjs`];
      const { exports } = library;
      // Node reads pure ASCII much faster.
      library.code = library.code.replace(/[\x80-\xff]/g, (char) => `\\x${char.charCodeAt(0).toString(16)}`);
      for (const [entry, { chunk, source }] of Object.entries(ENTRIES)) {
        if (chunk !== chunkName) continue;
        const names = exports.filter((name) => chunk !== 'server' || isTesting(name) === (entry === 'testing'));
        // Named one by one, or Node would scan the whole chunk for exports on every import.
        const assignments = names.map((name) => `exports.${name} = library.${name};`);
        emit(`${entry}.cjs`, [`const library = require('./${chunk}.cjs');`, ...assignments].join('\n'));
        emit(`${entry}.js`, `export { ${names.join(', ')} } from './${entry}.cjs';`);
        for (const suffix of ['d.ts', 'd.cts']) emit(`${entry}.${suffix}`, `export * from './types/${source}.js';`);
      }
      emit('types/package.json', '{ "type": "commonjs" }');
    },
  };
}
