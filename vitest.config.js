import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { bundleImport } from './build/bundle-import.js';

/** The test files that start a listening server. */
function socketTests() {
  const pathOf = (file) => new URL(file, import.meta.url);
  return ['src', 'test']
    .flatMap((root) => readdirSync(pathOf(root), { recursive: true }).map((name) => `${root}/${name}`))
    .filter((file) => file.endsWith('.test.ts'))
    .filter((file) => /\/(server-process|embedded-server)\.ts'/.test(readFileSync(pathOf(file), 'utf8')));
}

export default defineConfig({
  plugins: [bundleImport()],
  test: {
    // No module holds state, so files can share a worker and load the source once.
    isolate: false,
    // Many tests mostly wait for the processes that they start, so no core is kept spare.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: 'default', include: ['src/**/*.test.ts', 'test/**/*.test.ts'] } },
      // The tests that use sockets run a second time, with those served by an I/O thread.
      {
        extends: true,
        test: {
          name: 'io-threads',
          include: socketTests(),
          exclude: [
            'test/{commands,package,support,toolkit}/**',
            'test/{inspect,io-threads,cluster/create,cluster/start,docs/cluster}.test.ts',
          ],
          env: { TEST_IO_THREADS: '2' },
        },
      },
    ],
  },
});
