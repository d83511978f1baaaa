// For the benchmarks that compare respite's commands with each other.
import { startRespite } from '../test/support/server-process.ts';
import type { Target } from './case.ts';
import { percentile } from './percentile.ts';
import { cpuSeconds } from './usage.ts';

const ROUNDS = 3;

/** Does some work, and gives its CPU time in seconds. */
export type Turn = () => Promise<number>;

export async function startTarget(): Promise<Target> {
  const server = await startRespite();
  const connection = await server.connect();
  return { server, connection, scaled: (count) => count, startPeer: (args) => startRespite({ args }) };
}

/** Counts the server's time, and not that of its clients. */
export function onServer(target: Target, work: (target: Target) => Promise<unknown>): Turn {
  return async () => {
    const before = await cpuSeconds(target);
    await work(target);
    return (await cpuSeconds(target)) - before;
  };
}

/** After a round to warm up, they take turns. Gives each one's median, in nanoseconds for one of its operations. */
export async function medianNs(operations: number, ...turns: Turn[]): Promise<number[]> {
  const seconds = turns.map((): number[] => []);
  for (let round = 0; round <= ROUNDS; round++) for (const [i, turn] of turns.entries()) seconds[i].push(await turn());
  return seconds.map((each) => (percentile(each.slice(1), 0.5) * 1e9) / operations);
}
