import { defineConfig } from 'rolldown';
import { browserBuild } from './build/browser-build.js';
import { builtinModules } from './build/builtin-modules.js';
import { bundleImport } from './build/bundle-import.js';
import { inlineAccessors } from './build/inline-accessors.js';
import { libraryEntries } from './build/library-entries.js';
import { licences } from './build/licences.js';
import { plainFields } from './build/plain-fields.js';
import { presetBuilds } from './build/preset-entries.js';
import { AS_ES_MODULE, PROGRAM_OUTPUT } from './build/program-output.js';
import { shortLines } from './build/short-lines.js';
import { splitProgram } from './build/split-program.js';

const library = (name, ...plugins) => ({
  platform: 'node',
  plugins: [
    bundleImport({ 'thread.cjs': 'src/server/thread/program.ts' }),
    plainFields(),
    inlineAccessors(),
    ...plugins,
    builtinModules(),
    shortLines(),
    licences(),
    libraryEntries(name),
  ],
  output: { ...PROGRAM_OUTPUT, dir: 'dist', entryFileNames: `${name}.cjs` },
});

export default defineConfig([
  {
    input: 'src/cli/main.ts',
    platform: 'node',
    plugins: [
      bundleImport(),
      plainFields(),
      inlineAccessors(),
      splitProgram('cli'),
      builtinModules(),
      shortLines(),
      licences(),
    ],
    output: { ...PROGRAM_OUTPUT, ...AS_ES_MODULE, dir: 'dist', entryFileNames: 'cli.js' },
  },
  library('server', splitProgram('server')),
  library('patterns'),
  browserBuild,
  ...presetBuilds,
]);
