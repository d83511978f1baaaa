import type { Target } from './case.ts';
import { percentile } from './percentile.ts';
import { cpuSeconds } from './usage.ts';

const ROUNDS = 3;

export type Work = () => Promise<unknown>;

/** After a round to warm up, the works take turns. Gives the median of the server's CPU seconds for each. */
export async function medianSeconds(target: Target, ...works: Work[]): Promise<number[]> {
  const seconds = works.map((): number[] => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [i, work] of works.entries()) {
      const before = await cpuSeconds(target);
      await work();
      seconds[i].push((await cpuSeconds(target)) - before);
    }
  }
  return seconds.map((each) => percentile(each.slice(1), 0.5));
}
