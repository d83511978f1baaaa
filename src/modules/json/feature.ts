import type { Feature } from '../../engine/engine.ts';
import { documents } from './deferred.ts';

export const json: Feature = {
  deferred: { prefixes: ['json.'], load: () => documents },
  install({ modules }) {
    modules.push({ name: 'ReJSON', version: 80800 });
  },
};
