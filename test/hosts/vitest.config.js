// The tests that Bun and Deno run: `npm run test:bun` and `npm run test:deno`. Servers that they start run there too.
import { readdirSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { fromBundle } from '../support/from-bundle.js';

const EMBEDDING = 'src/server/embedding';
const include = [
  'src/server/create-server.test.ts',
  ...readdirSync(EMBEDDING).flatMap((name) => (name.endsWith('.test.ts') ? `${EMBEDDING}/${name}` : [])),
  ...['clients', 'persistence', 'hosts/deno', 'hosts/thread'].map((name) => `test/${name}.test.ts`),
];

export default defineConfig({
  plugins: [fromBundle('other-runtime', include)],
  test: { include, isolate: false, testTimeout: 60_000, hookTimeout: 60_000 },
});
