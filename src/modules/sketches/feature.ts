import type { Feature } from '../../engine/engine.ts';
import { allSketches } from './deferred.ts';

export const sketches: Feature = {
  deferred: { prefixes: ['bf.'], load: () => allSketches },
};
