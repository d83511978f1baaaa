import type { Feature } from '../../engine/engine.ts';
import { arrays } from './deferred.ts';

export const arrayCommands: Feature = {
  deferred: { prefixes: ['ar'], load: () => arrays },
};
