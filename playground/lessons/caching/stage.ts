import { createServer } from '../../../src/index.ts';
import { runProgram } from '../../scripts/program-runner.ts';
import { sleep } from '../../scripts/sleep.ts';
import type { Audience, Stage } from '../../scripts/stage.ts';
import { TICK_MS, TICKS, type Tick, type Trial, totalsOf } from './trial.ts';

const QUERY_MS = 20;
const ROWS = 100;

/** A Redis in front of a make-believe database, which counts its queries. */
export async function startDatabaseLoad(): Promise<Stage<Trial[]>> {
  // Its clock moves a tick at a time, so that a slow machine draws the same picture as a quick one.
  const redis = await createServer({ listen: false, clock: 'frozen' });
  const trials: Trial[] = [];
  const ids = Array.from({ length: ROWS }, (_, at) => String(at + 1));
  let current: { queries: number } | undefined;

  async function find(id: string): Promise<string | undefined> {
    if (current) current.queries++;
    await sleep(QUERY_MS);
    return ids.includes(id) ? `product ${id}` : undefined;
  }

  async function measure(
    audience: Audience,
    label: string,
    read: (id: string) => unknown,
    visitors: () => string[],
  ): Promise<void> {
    const ticks: Tick[] = [];
    trials.push({ label: String(label), ticks });
    // Any cache loads everything once when it is cold, so that is not counted.
    await redis.call('FLUSHALL');
    await Promise.all([...new Set(visitors())].map((id) => read(id)));
    await sleep(TICK_MS);
    while (ticks.length < TICKS) {
      redis.clock.advance(TICK_MS);
      const wanted = visitors();
      const tick = { requests: wanted.length, queries: 0 };
      current = tick;
      await Promise.all([sleep(TICK_MS), ...wanted.map((id) => read(id))]);
      ticks.push({ ...tick, keys: await redis.call<number>('DBSIZE') });
    }
    current = undefined;
    const { requests, queries, peak } = totalsOf(ticks);
    audience.print({
      kind: 'reply',
      who: String(label),
      text: `requests ${requests}, queries ${queries}, peak ${peak}`,
    });
  }

  return {
    run: (script, audience) =>
      runProgram(script, { redis, db: { ids, find }, measure: measure.bind(undefined, audience) }, audience),
    look: async () => trials,
    close: redis.close,
  };
}
