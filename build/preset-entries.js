const ACCESS_SOURCE = /\/server-access\.ts$/;
/** What ioredis 5 or 6 exports, and `serverOf`. An ES module must know its names beforehand. */
const IOREDIS_NAMES = `Redis, Cluster, Command, ScanStream, Pipeline, AbstractConnector, SentinelConnector,
  SentinelIterator, ReplyError, WatchError, MaxRetriesPerRequestError, CommandTimeoutDuringMaintenanceError,
  SocketTimeoutDuringMaintenanceError, print, serverOf`;

const PRESET_TYPES = "export * from './types/presets/api.js';";
const DATA_OPTION = `declare module 'ioredis' {
  interface CommonRedisOptions {
    /** Keys and values that respite/ioredis writes before the client's first command. */
    data?: Readonly<Record<string, unknown>>;
  }
}`;
const SERVER_OF = `/** The server behind a client, for its clock, faults, records and contents. */
declare function serverOf(client: ioredis.Redis | ioredis.Cluster): Promise<import('./types/index.js').EmbeddedServer>;`;
const IOREDIS_TYPES = `import type * as ioredis from 'ioredis';
export * from 'ioredis';
export { Redis as default } from 'ioredis';
${SERVER_OF}
export { serverOf };
${DATA_OPTION}`;
/** `require` gives the class itself. A namespace cannot pass on all of another module's types, so it names the main ones. */
const REQUIRED_IOREDIS_TYPES = `import ioredis = require('ioredis');
${SERVER_OF}
declare const Swapped: typeof ioredis.Redis & typeof ioredis & { serverOf: typeof serverOf };
type Swapped = ioredis.Redis;
declare namespace Swapped {
  type Redis = ioredis.Redis;
  type RedisOptions = ioredis.RedisOptions;
  type Cluster = ioredis.Cluster;
  type ClusterOptions = ioredis.ClusterOptions;
}
export = Swapped;
${DATA_OPTION}`;

/** Each file of dist/ that is built from src/presets/, and the files that go with it. */
const PROGRAMS = {
  'vitest.js': { source: 'vitest', companions: { 'vitest.d.ts': PRESET_TYPES } },
  'vitest.cjs': { source: 'vitest-required', companions: { 'vitest.d.cts': PRESET_TYPES } },
  'jest.cjs': {
    source: 'jest',
    companions: {
      'jest.js': "import preset from './jest.cjs';\nexport const { server } = preset;",
      'jest.d.ts': PRESET_TYPES,
      'jest.d.cts': PRESET_TYPES,
    },
  },
  'ioredis.cjs': {
    source: 'ioredis/index',
    // Spelt out for the tools that find a module's exports by reading it.
    footer: 'module.exports.default = module.exports;',
    companions: {
      'ioredis.js': `import all from './ioredis.cjs';\nexport default all;\nexport const { ${IOREDIS_NAMES} } = all;`,
      'ioredis.d.ts': IOREDIS_TYPES,
      'ioredis.d.cts': REQUIRED_IOREDIS_TYPES,
    },
  },
};

/** The presets are small programs beside the server library, so that a test file loads only the one that it uses. */
export const presetBuilds = Object.entries(PROGRAMS).map(([fileName, { source, footer, companions }]) => ({
  input: `src/presets/${source}.ts`,
  platform: 'node',
  external: ['vitest', '@jest/globals'],
  plugins: [
    {
      name: 'preset-entries',
      resolveId: (id) => (ACCESS_SOURCE.test(id) ? { id: './server-access.cjs', external: true } : undefined),
      generateBundle() {
        for (const [name, text] of Object.entries(companions))
          this.emitFile({ type: 'asset', fileName: name, source: `${text}\n` });
      },
    },
  ],
  output: {
    dir: 'dist',
    entryFileNames: fileName,
    format: fileName.endsWith('.cjs') ? 'cjs' : 'esm',
    comments: false,
    footer,
  },
}));
