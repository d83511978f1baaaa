import type { Feature } from '../../engine/engine.ts';
import { sorting } from './deferred.ts';

export const sortCommands: Feature = {
  deferred: { prefixes: ['sort'], load: () => sorting },
};
