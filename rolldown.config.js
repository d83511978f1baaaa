import { defineConfig } from 'rolldown';
import { browserBuild } from './build/browser-build.js';
import { builtinModules } from './build/builtin-modules.js';
import { bundleImport } from './build/bundle-import.js';
import { LIBRARIES, libraryEntries } from './build/library-entries.js';
import { plainFields } from './build/plain-fields.js';
import { presetBuilds } from './build/preset-entries.js';
import { IN_A_FUNCTION, PROGRAM_OUTPUT } from './build/program-output.js';
import { shortLines } from './build/short-lines.js';

const library = (name) => ({
  platform: 'node',
  plugins: [
    bundleImport({ 'thread.cjs': 'src/server/thread/program.ts' }),
    plainFields(),
    builtinModules(),
    shortLines(),
    libraryEntries(name),
  ],
  output: { ...PROGRAM_OUTPUT, dir: 'dist', entryFileNames: `${name}.cjs` },
});

export default defineConfig([
  {
    input: 'src/cli/main.ts',
    platform: 'node',
    plugins: [bundleImport(), plainFields(), builtinModules(), shortLines()],
    output: { ...PROGRAM_OUTPUT, file: 'dist/cli.js', ...IN_A_FUNCTION, postFooter: 'export {};' },
  },
  ...Object.keys(LIBRARIES).map(library),
  browserBuild,
  ...presetBuilds,
]);
