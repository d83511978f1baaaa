import type { Feature } from '../../engine/engine.ts';
import { allSketches } from './deferred.ts';
import { SKETCH_SETTINGS } from './settings.ts';

/** `loadedAux` gives the AUX fields of the RDB that was loaded last. */
export function sketches(loadedAux: () => ReadonlyMap<string, string>): Feature {
  return {
    settings: SKETCH_SETTINGS,
    deferred: { prefixes: ['bf.', 'cf.', 'cms.', 'topk.', 'tdigest.'], load: () => allSketches(loadedAux) },
    install({ modules }) {
      modules.push({ name: 'bf', version: 80800 });
    },
  };
}
