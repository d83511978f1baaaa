import { defineConfig } from 'rolldown';

// One bundle keeps start-up short, and lets V8 fold constants that would otherwise be module imports.
export default defineConfig({
  input: { index: 'src/index.ts', cli: 'src/cli/main.ts' },
  platform: 'node',
  output: { dir: 'dist', cleanDir: true, chunkFileNames: '[name]-[hash].js' },
});
