import { defineConfig } from 'vitest/config';
import { bundleImport } from './build/bundle-import.js';

export default defineConfig({
  plugins: [bundleImport()],
  test: {
    // No module holds state, so files can share a worker and load the source once.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: 'default', include: ['src/**/*.test.ts', 'test/**/*.test.ts'] } },
      // The tests that use sockets run a second time, with those served by an I/O thread.
      {
        extends: true,
        test: {
          name: 'io-threads',
          include: ['src/server/create-server.test.ts', 'test/**/*.test.ts'],
          exclude: ['test/{commands,docs,lua,support}/**', 'test/{compatibility,inspect,io-threads}.test.ts'],
          env: { TEST_IO_THREADS: '2' },
        },
      },
    ],
  },
});
