import type { FeaturePart } from '../../engine/engine.ts';
import { commandIntrospection } from './command/feature.ts';
import { serverDebugging } from './debug-server.ts';
import { lolwut } from './lolwut.ts';

/** What needs no setting, no INFO field and no listener until it is called. */
export const introspection: FeaturePart = {
  install(engine) {
    for (const part of [commandIntrospection, lolwut, serverDebugging]) part.install?.(engine);
  },
};
