import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Figures } from './case.ts';
import { GROUPS } from './selection.ts';

export interface Result {
  subject: Figures;
  redis: Figures;
  /** The versions and the machine. It is kept for each case, since a file may merge several runs. */
  setting: string;
}

/** By the case's name. */
export type Results = Record<string, Result>;

/** The groups whose CPU ratios are summed up in one figure. */
export const AVERAGED_GROUPS = ['@pipelined', '@unpipelined'] as const;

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

export function ratio(result: Result | undefined, figure: keyof Figures): number | undefined {
  const [ours, theirs] = [result?.subject[figure], result?.redis[figure]];
  return ours === undefined || theirs === undefined ? undefined : ours / theirs;
}

/** The geometric mean of a group's CPU ratios, if all of its cases have run. */
export function meanCpuRatio(results: Results, group: (typeof AVERAGED_GROUPS)[number]): number | undefined {
  const ratios = GROUPS[group].flatMap((name) => ratio(results[name], 'cpuNsPerOp') ?? []);
  if (ratios.length < GROUPS[group].length) return undefined;
  return ratios.reduce((product, each) => product * each) ** (1 / ratios.length);
}
