import type { Feature } from '../../engine/engine.ts';
import { queryEngine } from './deferred.ts';
import { SEARCH_SETTINGS } from './settings.ts';

export const search: Feature = {
  settings: [...new Set(Object.values(SEARCH_SETTINGS))],
  deferred: { prefixes: ['ft.', '_ft.'], load: () => queryEngine },
  install({ modules }) {
    modules.push({ name: 'search', version: 80800 });
  },
};
