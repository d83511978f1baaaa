import type { Feature } from '../../engine/engine.ts';
import type { ProcessUsage } from '../../engine/host.ts';
import { installHotKeys, type ServedSlots } from './deferred.ts';

export const hotKeys = (usage: ProcessUsage, servedSlots: ServedSlots): Feature => ({
  install: ({ info }) => info.add('Hotkeys', () => ({})),
  deferred: {
    prefixes: ['hotkeys'],
    load: () => ({ install: (engine) => installHotKeys(engine, usage, servedSlots) }),
  },
});
