import { setFlagsFromString } from 'node:v8';
import type { Engine } from '../engine/engine.ts';

// The data is off the heap and what commands allocate dies young, so a larger young generation would only
// take memory. This module is imported first, because evaluating the others is what would make it grow.
setFlagsFromString('--semi-space-growth-factor=1');
// Collecting it takes a tenth of a millisecond, but on a busy machine a helper thread can keep it waiting for several.
setFlagsFromString('--no-parallel-scavenge');

/** Lua's values are on the heap, so scripts cost less when the young generation may grow. */
export function growNurseryForScripts({ background, commands }: Pick<Engine, 'background' | 'commands'>): void {
  const runners = commands.all.filter(({ group, keySpecs }) => group === 'scripting' && keySpecs.length > 0);
  const check = (): void => {
    if (runners.every(({ stats }) => stats.calls === 0)) return;
    setFlagsFromString('--semi-space-growth-factor=8');
    background.tick.unlisten(check);
  };
  background.tick.listen(check);
}
