import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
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
  const pinger = new Worker(new URL('../pinger.js', import.meta.url), {
    workerData: { port: server.port },
    execArgv: [],
  });
  try {
    await once(pinger, 'message');
    const report = once(pinger, 'message');
    await Promise.race([work(), report]);
    pinger.postMessage('stop');
    return (await report)[0];
  } finally {
    await pinger.terminate();
  }
}

export const pauseCase: SingleCase = {
  name: 'pause',
  async measure(target) {
    const longestPauseMs = await longestPauseMsDuring(target, () => loadKeys(target));
    return { longestPauseMs, residentMb: residentMb(target) };
  },
};
