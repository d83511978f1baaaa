import type { Feature } from '../../engine/engine.ts';
import { geoadd, geodist, geohash, geopos } from './places.ts';
import { searchCommands } from './search-commands.ts';

export const geoCommands: Feature = {
  install({ commands }) {
    commands.add('geo', [geoadd, geopos, geohash, geodist, ...searchCommands]);
  },
};
