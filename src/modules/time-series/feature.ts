import type { Feature } from '../../engine/engine.ts';
import { allSeries } from './deferred.ts';
import * as settings from './settings.ts';

export const timeSeries: Feature = {
  settings: Object.values(settings),
  deferred: { prefixes: ['ts.'], load: () => allSeries },
  install({ modules }) {
    modules.push({ name: 'timeseries', version: 80800 });
  },
};
