import { setTimeout as sleep } from 'node:timers/promises';
import type { SingleCase, Target } from '../case.ts';
import { fill, padded } from '../load.ts';
import { residentMb } from '../usage.ts';
import { fillStrings } from './strings.ts';

/** Time for a server to finish a table resize and give back its buffers. */
const SETTLE_MS = 2000;

/** Reports how much resident memory the data adds to an idle server's. */
export function memoryCase(name: string, load: (target: Target) => Promise<void>): SingleCase {
  return {
    name,
    async measure(target) {
      await sleep(SETTLE_MS);
      const idleMb = residentMb(target);
      await load(target);
      await sleep(SETTLE_MS);
      return { residentMb: residentMb(target) - idleMb };
    },
  };
}

function tenFields(index: number): string[] {
  return Array.from({ length: 10 }, (_, field) => [`field:${field}`, `value:${padded(index + field)}`]).flat();
}

export const memoryCases: SingleCase[] = [
  memoryCase('memory-strings', fillStrings),
  memoryCase('memory-hashes', (target) =>
    fill(target, 100_000, (index) => ['HSET', `hash:${padded(index)}`, ...tenFields(index)]),
  ),
  memoryCase('memory-zset', (target) =>
    fill(target, 1_000_000, (index) => ['ZADD', 'zset', index, `member:${padded(index)}`]),
  ),
];
