import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Figures } from './case.ts';
import { GROUPS } from './selection.ts';

export interface Result {
  subject: Figures;
  /** By their labels, such as "Redis 8.6.3". */
  peers: Record<string, Figures>;
  /** The versions and the machine. It is kept for each case, since a file may merge several runs. */
  setting: string;
}

/** By the case's name. */
export type Results = Record<string, Result>;

/** The groups whose CPU ratios are summed up in one figure. */
export const AVERAGED_GROUPS = ['@pipelined', '@pipelined-10k', '@pipelined-1m', '@fresh', '@unpipelined'] as const;

const BETTER_WHEN_HIGHER: readonly (keyof Figures)[] = ['opsPerSecond', 'hitPercent', 'recallPercent'];

export function readResults(path: string): Results {
  return JSON.parse(readFileSync(path, 'utf8'));
}

/** None, before the first is saved. */
export function savedResults(path: string): Results {
  return existsSync(path) ? readResults(path) : {};
}

/** Replaces these cases in the file, and keeps its others. */
export function saveResults(path: string, results: Results): void {
  const merged = { ...savedResults(path), ...results };
  writeFileSync(path, `${JSON.stringify(merged, null, 2)}\n`);
}

/** Against one peer, or else against the one that does best at this. */
export function ratio(result: Result | undefined, figure: keyof Figures, peer?: string): number | undefined {
  const ours = result?.subject[figure];
  const theirs = Object.entries(result?.peers ?? {})
    .filter(([label]) => (peer ?? label) === label)
    .flatMap(([, figures]) => figures[figure] ?? []);
  if (ours === undefined || theirs.length === 0) return undefined;
  return ours / (BETTER_WHEN_HIGHER.includes(figure) ? Math.max(...theirs) : Math.min(...theirs));
}

export function peersIn(results: Results): string[] {
  return [...new Set(Object.values(results).flatMap(({ peers }) => Object.keys(peers)))];
}

/** The geometric mean of a group's CPU ratios, if all of its cases have run. */
export function meanCpuRatio(
  results: Results,
  group: (typeof AVERAGED_GROUPS)[number],
  peer?: string,
): number | undefined {
  const ratios = GROUPS[group].flatMap((name) => ratio(results[name], 'cpuNsPerOp', peer) ?? []);
  if (ratios.length < GROUPS[group].length) return undefined;
  return ratios.reduce((product, each) => product * each) ** (1 / ratios.length);
}
