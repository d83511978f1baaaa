import { type Draw, type Fixed, fixed } from '../draw.ts';
import type { Family } from '../family.ts';
import { listMove, listMultiPop } from './lists.ts';
import { scored, sortedSetMultiPop } from './sorted-sets.ts';

/** Nobody else writes, so a command that finds nothing waits this out. */
const timeout = (d: Draw): Fixed => fixed(d.chance(0.95) ? 0.002 : d.pick([-1, 'junk']));

export const blocking: Family = {
  blpop: (d) => [d.keys('list'), timeout(d)],
  brpop: (d) => [d.keys('list'), timeout(d)],
  brpoplpush: (d) => [d.key('list'), d.key('list'), timeout(d)],
  blmove: (d) => [listMove(d), timeout(d)],
  blmpop: (d) => [timeout(d), listMultiPop(d)],
  bzpopmin: scored((d) => [d.keys('zset'), timeout(d)]),
  bzpopmax: scored((d) => [d.keys('zset'), timeout(d)]),
  bzmpop: scored((d) => [timeout(d), sortedSetMultiPop(d)]),
};
