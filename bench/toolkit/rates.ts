import { percentile } from '../percentile.ts';

export interface Rate {
  readonly perSecond: number;
  /** Of this process. */
  readonly cpuUs: number;
}

type Operation = (index: number) => Promise<unknown>;

const ROUNDS = 15;

/** After a warm-up the operations take turns, in alternating order. Each figure is the median round's. */
export async function compareRates(operations: Operation[], count: number, callers: number): Promise<Rate[]> {
  const turns = operations.map((operation) => ({ operation, rounds: [] as Rate[] }));
  for (const operation of operations) await runRound(operation, 3 * count, callers);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { operation, rounds } of round % 2 === 0 ? turns : turns.toReversed())
      rounds.push(await runRound(operation, count, callers));
  }
  const median = (rounds: Rate[], figure: keyof Rate): number =>
    percentile(
      rounds.map((rate) => rate[figure]),
      0.5,
    );
  return turns.map(({ rounds }) => ({ perSecond: median(rounds, 'perSecond'), cpuUs: median(rounds, 'cpuUs') }));
}

async function runRound(operation: Operation, count: number, callers: number): Promise<Rate> {
  const cpuBefore = process.cpuUsage();
  const startMs = performance.now();
  let next = 0;
  await Promise.all(
    Array.from({ length: callers }, async () => {
      while (next < count) await operation(next++);
    }),
  );
  const { user, system } = process.cpuUsage(cpuBefore);
  return { perSecond: (count * 1000) / (performance.now() - startMs), cpuUs: (user + system) / count };
}
