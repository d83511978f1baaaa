import type { Feature } from '../../engine/engine.ts';
import { geo } from './deferred.ts';

export const geoCommands: Feature = {
  deferred: { prefixes: ['geo'], load: () => geo },
};
