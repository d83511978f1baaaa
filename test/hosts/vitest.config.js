// The tests that Bun and Deno run: `npm run test:bun` and `npm run test:deno`. Servers that they start run there too.
import { defineConfig } from 'vitest/config';
import { fromBundle } from '../support/from-bundle.js';

export default defineConfig({
  plugins: [fromBundle('other-runtime')],
  test: {
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    include: [
      'src/server/create-server.test.ts',
      'src/server/embedding/*.test.ts',
      'test/{clients,persistence,hosts/thread}.test.ts',
    ],
  },
});
