import { type Draw, type Fixed, fixed } from '../draw.ts';
import type { Family, Generate, Generator } from '../family.ts';
import { listMove, listMultiPop } from './lists.ts';
import { scored, sortedSetMultiPop } from './sorted-sets.ts';

/** Nobody else writes, so a command that finds nothing waits this out. */
const timeout = (d: Draw): Fixed => fixed(d.chance(0.95) ? 0.002 : d.pick([-1, 'junk']));

const waiting = (args: Generate): Generator => ({ args, waits: true });

export const blocking: Family = {
  blpop: waiting((d) => [d.keys('list'), timeout(d)]),
  brpop: waiting((d) => [d.keys('list'), timeout(d)]),
  brpoplpush: waiting((d) => [d.key('list'), d.key('list'), timeout(d)]),
  blmove: waiting((d) => [listMove(d), timeout(d)]),
  blmpop: waiting((d) => [timeout(d), listMultiPop(d)]),
  bzpopmin: { ...scored((d) => [d.keys('zset'), timeout(d)]), waits: true },
  bzpopmax: { ...scored((d) => [d.keys('zset'), timeout(d)]), waits: true },
  bzmpop: { ...scored((d) => [timeout(d), sortedSetMultiPop(d)]), waits: true },
};
