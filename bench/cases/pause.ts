import { setTimeout as sleep } from 'node:timers/promises';
import type { SingleCase } from '../case.ts';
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

/** The worst latency that a second client sees while the keys load, to within the millisecond between its pings. */
export const pauseCase: SingleCase = {
  name: 'pause',
  async measure(target) {
    const pinger = await target.server.connect();
    let loading = true;
    let longestPauseMs = 0;
    const ping = async (): Promise<void> => {
      while (loading) {
        const startMs = performance.now();
        await pinger.call('PING');
        longestPauseMs = Math.max(longestPauseMs, performance.now() - startMs);
        await sleep(1);
      }
    };
    const load = loadKeys(target).finally(() => {
      loading = false;
    });
    await Promise.all([load, ping()]);
    return { longestPauseMs, residentMb: residentMb(target) };
  },
};
