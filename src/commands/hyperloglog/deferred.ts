import type { FeaturePart } from '../../engine/engine.ts';
import { pfadd, pfcount, pfmerge } from './counting.ts';
import { pfdebug, pfselftest } from './diagnostics.ts';

export const hyperLogLog: FeaturePart = {
  install({ commands }) {
    commands.add('hyperloglog', [pfadd, pfcount, pfmerge, pfdebug, pfselftest]);
  },
};
