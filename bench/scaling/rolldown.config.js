import { bundleImport } from '../../build/bundle-import.js';

export default {
  input: 'bench/scaling/main.ts',
  platform: 'node',
  plugins: [bundleImport()],
  output: { file: '.cache/scaling.js', codeSplitting: false },
};
