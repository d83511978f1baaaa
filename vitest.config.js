import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    // No module holds state, so files can share a worker and load the source once.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
