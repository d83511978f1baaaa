import { setTimeout as sleep } from 'node:timers/promises';
import { readInfo } from '../../test/support/replies.ts';
import type { SingleCase, Target } from '../case.ts';
import { fill } from '../load.ts';
import { residentMb } from '../usage.ts';
import { longestPauseMsDuring } from './pause.ts';

const MEMBERS_PER_COMMAND = 100;
/** Time for a server to return its empty pages. */
const SETTLE_MS = 2500;

/** The worst pause from the moment that `free` starts until all is freed, and the resident memory that is left. */
function freeingCase(
  name: string,
  load: (target: Target) => Promise<unknown>,
  free: (target: Target) => Promise<unknown>,
): SingleCase {
  return {
    name,
    async measure(target) {
      const idleMb = residentMb(target);
      await load(target);
      const longestPauseMs = await longestPauseMsDuring(target, async () => {
        await free(target);
        while (!(await isEmpty(target))) await sleep(100);
        await sleep(SETTLE_MS);
      });
      return { longestPauseMs, residentMb: residentMb(target) - idleMb };
    },
  };
}

async function isEmpty({ connection }: Target): Promise<boolean> {
  const info = await readInfo(connection, 'memory', 'keyspace');
  return info.lazyfree_pending_objects === '0' && info.db0 === undefined;
}

function members(index: number): string[] {
  return Array.from({ length: MEMBERS_PER_COMMAND }, (_, offset) => `member:${index}:${offset}`);
}

export const freeingCases: SingleCase[] = [
  freeingCase(
    'free-unlink',
    (target) => fill(target, 5_000_000 / MEMBERS_PER_COMMAND, (index) => ['SADD', 'set', ...members(index)]),
    ({ connection }) => connection.call('UNLINK', 'set'),
  ),
  freeingCase(
    'free-flushall',
    (target) =>
      fill(target, 5_000_000 / MEMBERS_PER_COMMAND, (index) => [
        'MSET',
        ...members(index).flatMap((key) => [key, key]),
      ]),
    ({ connection }) => connection.call('FLUSHALL', 'ASYNC'),
  ),
  {
    ...freeingCase(
      'free-expire',
      async (target) => {
        await target.connection.call('DEBUG', 'SET-ACTIVE-EXPIRE', 0);
        await fill(target, 1_000_000, (index) => ['SET', `key:${index}`, 'value', 'PX', 1]);
      },
      ({ connection }) => connection.call('DEBUG', 'SET-ACTIVE-EXPIRE', 1),
    ),
    serverArgs: ['--enable-debug-command', 'local'],
  },
];
