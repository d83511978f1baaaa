import { bundleImport } from '../../build/bundle-import.js';

export default {
  input: 'test/simulation/main.ts',
  platform: 'node',
  plugins: [bundleImport()],
  output: { file: '.cache/simulate.js', sourcemap: true, codeSplitting: false },
};
