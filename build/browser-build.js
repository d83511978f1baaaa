import { licences } from './licences.js';
import { plainFields } from './plain-fields.js';
import { PROGRAM_OUTPUT } from './program-output.js';

/** The libraries for a page: ES modules, with every `#…` import resolved by its `browser` condition. */
export const browserBuild = {
  input: { index: 'src/index.ts', testing: 'src/testing/index.ts', toolkit: 'src/toolkit/index.ts' },
  platform: 'browser',
  plugins: [plainFields(), licences()],
  output: {
    dir: 'dist/browser',
    chunkFileNames: 'shared-[name].js',
    topLevelVar: true,
    comments: false,
    minify: PROGRAM_OUTPUT.minify,
  },
};
