import { yesNo } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { allVectorSets } from './deferred.ts';

export const vectorSets: Feature = {
  settings: [
    {
      name: 'vset-force-single-threaded-execution',
      summary: 'VADD and VSIM always run on the command thread.',
      type: yesNo,
      default: false,
      isInert: true,
    },
  ],
  deferred: { prefixes: ['v'], load: () => allVectorSets },
  install({ modules }) {
    modules.push({ name: 'vectorset', version: 1 });
  },
};
