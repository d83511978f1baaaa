import { setTimeout as sleep } from 'node:timers/promises';
import type { SingleCase, Target } from '../case.ts';
import { benchmark, RANDOM } from '../load.ts';
import { residentMb } from '../usage.ts';

const KEYS = 20_000_000;
/** One connection with a short pipeline, so that a ping waits for pauses rather than in a queue. */
const loadKeys = benchmark(['SET', `key:${RANDOM}`, 'value'], {
  // One random key in two hundred is a repeat.
  requests: KEYS * 1.01,
  connections: 1,
  pipeline: 100,
  keyspace: 2_000_000_000,
});

/** The worst latency that a second client sees meanwhile, to within the millisecond between its pings. */
export async function longestPauseMsDuring({ server }: Target, work: () => Promise<unknown>): Promise<number> {
  const pinger = await server.connect();
  let isWorking = true;
  let longestPauseMs = 0;
  const ping = async (): Promise<void> => {
    while (isWorking) {
      const startMs = performance.now();
      await pinger.call('PING');
      longestPauseMs = Math.max(longestPauseMs, performance.now() - startMs);
      await sleep(1);
    }
  };
  const working = work().finally(() => {
    isWorking = false;
  });
  await Promise.all([working, ping()]);
  return longestPauseMs;
}

export const pauseCase: SingleCase = {
  name: 'pause',
  async measure(target) {
    const longestPauseMs = await longestPauseMsDuring(target, () => loadKeys(target));
    return { longestPauseMs, residentMb: residentMb(target) };
  },
};
