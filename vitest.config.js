import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { bundleImport } from './build/bundle-import.js';
import { fromBundle } from './test/support/from-bundle.js';

/** The test files under these folders that import a module whose path matches. */
function testsImporting(pattern, roots) {
  const pathOf = (file) => new URL(file, import.meta.url);
  return roots
    .flatMap((root) => readdirSync(pathOf(root), { recursive: true }).map((name) => `${root}/${name}`))
    .filter((file) => file.endsWith('.test.ts'))
    .filter((file) => pattern.test(readFileSync(pathOf(file), 'utf8')));
}

const COMMAND_TESTS = [
  'test/hosts/bundle.check.ts',
  ...testsImporting(/\/test-server\.ts'/, ['src/commands', 'src/modules', 'src/scripting']).filter(
    // These take long, and are about storage or ACL rather than any command's answer.
    (file) => !/(key-coverage|model|storage|suggestions)\.test\.ts$/.test(file),
  ),
];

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
          include: testsImporting(/\/(server-process|embedded-server)\.ts'/, ['src', 'test']),
          exclude: [
            'test/{cli,commands,differential,docs,hosts,package,peers,scripting,small-heap,support,toolkit,ui}/**',
            'test/{data-directory,inspect,io-threads,parts,cluster/create,cluster/start}.test.ts',
          ],
          env: { TEST_IO_THREADS: '2' },
        },
      },
      // The build rewrites the code, so the tests of commands also run on what it makes.
      {
        extends: true,
        plugins: [fromBundle('bundle', COMMAND_TESTS)],
        test: {
          name: 'bundle',
          include: COMMAND_TESTS,
        },
      },
    ],
  },
});
