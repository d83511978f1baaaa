import type { FeaturePart } from '../../engine/engine.ts';
import { geoadd, geodist, geohash, geopos } from './places.ts';
import { searchCommands } from './search-commands.ts';

export const geo: FeaturePart = {
  install({ commands }) {
    commands.add('geo', [geoadd, geopos, geohash, geodist, ...searchCommands]);
  },
};
