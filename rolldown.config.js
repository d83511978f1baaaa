import { defineConfig } from 'rolldown';
import { bundleImport } from './build/bundle-import.js';
import { libraryEntries } from './build/library-entries.js';

// Only comments and spaces go. Stack traces keep their names, and V8 keeps the constants that it folds.
const compact = { minify: { compress: false, mangle: false, codegen: { removeWhitespace: true } }, comments: false };

const library = (name, input) => ({
  input,
  platform: 'node',
  plugins: [bundleImport(), libraryEntries(name)],
  output: {
    ...compact,
    dir: 'dist',
    entryFileNames: `${name}.cjs`,
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    codeSplitting: false,
  },
});

// Each program is one whole file. That keeps start-up short, and V8 inlines and folds what it would
// otherwise have to load through a module's imports on every call.
export default defineConfig([
  {
    input: 'src/cli/main.ts',
    platform: 'node',
    plugins: [bundleImport()],
    output: { ...compact, file: 'dist/cli.js', codeSplitting: false },
  },
  library('server', 'build/server-library.js'),
  library('patterns', 'src/toolkit/index.ts'),
]);
