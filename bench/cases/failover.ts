import { setTimeout as sleep } from 'node:timers/promises';
import { SentinelProcesses } from '../../test/support/sentinel-processes.ts';
import type { Executable } from '../../test/support/server-process.ts';
import type { SingleCase } from '../case.ts';
import { percentile } from '../percentile.ts';

const ROUNDS = 9;
const DOWN_AFTER_MS = 1000;
/** Every link is up by then. */
const SETTLING_MS = 1500;
const PING_PERIOD_MS = 1000;

async function timeFailover(executable: Executable): Promise<number> {
  const all = new SentinelProcesses();
  const three = [executable, executable, executable];
  try {
    await all.start(three, three, DOWN_AFTER_MS);
    await sleep(SETTLING_MS + Math.random() * PING_PERIOD_MS);
    const startMs = performance.now();
    await all.killMaster();
    return performance.now() - startMs;
  } finally {
    await all.stop();
  }
}

/** From `kill -9` of a master with two replicas until all three sentinels name its successor: the median round. */
export const failoverCase: SingleCase = {
  name: 'failover',
  async measure({ server, scaled }) {
    const durationsMs: number[] = [];
    while (durationsMs.length < Math.max(3, scaled(ROUNDS))) durationsMs.push(await timeFailover(server.executable));
    return { durationMs: percentile(durationsMs, 0.5) };
  },
};
