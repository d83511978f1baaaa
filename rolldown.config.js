import { defineConfig } from 'rolldown';
import { builtinModules } from './build/builtin-modules.js';
import { bundleImport } from './build/bundle-import.js';
import { LIBRARIES, libraryEntries } from './build/library-entries.js';
import { plainFields } from './build/plain-fields.js';
import { presetBuilds } from './build/preset-entries.js';
import { shortLines } from './build/short-lines.js';

// Each program is one whole file and one function's scope. V8 takes what is declared there as constant, where it
// would load and check a module's top-level functions on every call. A `var` also spares it the test for use before
// definition. Only comments and spaces are minified away, so stack traces keep their names.
const output = {
  format: 'cjs',
  strict: true,
  topLevelVar: true,
  codeSplitting: false,
  dynamicImportInCjs: false,
  comments: false,
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: true } },
};

const library = (name) => ({
  platform: 'node',
  plugins: [bundleImport(), plainFields(), builtinModules(), shortLines(), libraryEntries(name)],
  output: { ...output, dir: 'dist', entryFileNames: `${name}.cjs` },
});

export default defineConfig([
  {
    input: 'src/cli/main.ts',
    platform: 'node',
    plugins: [bundleImport(), plainFields(), builtinModules(), shortLines()],
    output: { ...output, file: 'dist/cli.js', intro: '(function () {', outro: '})();', postFooter: 'export {};' },
  },
  ...Object.keys(LIBRARIES).map(library),
  ...presetBuilds,
]);
