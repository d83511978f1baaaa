/** What happened in one tenth of a second. */
export interface Tick {
  readonly requests: number;
  readonly queries: number;
  /** In Redis, at its end. */
  readonly keys: number;
}

/** One way of reading, under one kind of traffic. */
export interface Trial {
  readonly label: string;
  readonly ticks: readonly Tick[];
}

export const TICK_MS = 100;
export const TICKS = 30;

export function totalsOf(ticks: readonly Tick[]): { requests: number; queries: number; peak: number } {
  return {
    requests: ticks.reduce((sum, { requests }) => sum + requests, 0),
    queries: ticks.reduce((sum, { queries }) => sum + queries, 0),
    peak: Math.max(0, ...ticks.map(({ queries }) => queries)),
  };
}
