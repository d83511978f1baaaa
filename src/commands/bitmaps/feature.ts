import type { Feature } from '../../engine/engine.ts';
import { bitmaps } from './deferred.ts';

export const bitmapCommands: Feature = {
  deferred: { prefixes: ['bit', 'setbit', 'getbit'], load: () => bitmaps },
};
