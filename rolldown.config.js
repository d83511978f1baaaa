import { defineConfig } from 'rolldown';
import { bundleImport } from './build/bundle-import.js';

// Each entry is one whole file. That keeps start-up short, and V8 inlines and folds what it would
// otherwise have to load through a module's imports on every call.
export default defineConfig(
  Object.entries({ index: 'src/index.ts', cli: 'src/cli/main.ts', toolkit: 'src/toolkit/index.ts' }).map(
    ([name, input]) => ({
      input,
      platform: 'node',
      plugins: [bundleImport()],
      output: { file: `dist/${name}.js`, codeSplitting: false },
    }),
  ),
);
