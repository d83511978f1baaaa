import { setting } from '../../engine/config/setting.ts';
import { memory } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { hyperLogLog } from './deferred.ts';

const sparseMaxBytes = setting({
  name: 'hll-sparse-max-bytes',
  summary: 'The size past which a HyperLogLog changes from its sparse encoding to the dense one of 12 KB.',
  type: memory(0, INT64_MAX),
  default: 3000,
});

export const hyperLogLogCommands: Feature = {
  settings: [sparseMaxBytes],
  install({ config, keyspace }) {
    config.of(sparseMaxBytes).bind(keyspace.gate.store.limits, 'hllSparseMaxBytes');
  },
  deferred: { prefixes: ['pf'], load: () => hyperLogLog },
};
