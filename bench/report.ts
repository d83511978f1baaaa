import type { Figures } from './case.ts';
import { AVERAGED_GROUPS, meanCpuRatio, type Result, type Results, ratio } from './results.ts';

export const FIGURES: Record<keyof Figures, { title: string; decimals: number }> = {
  cpuNsPerOp: { title: 'CPU ns/operation', decimals: 0 },
  commandThreadNsPerOp: { title: 'command thread ns', decimals: 0 },
  opsPerSecond: { title: 'operations/s', decimals: 0 },
  p99Ms: { title: 'p99 ms', decimals: 2 },
  p999Ms: { title: 'p99.9 ms', decimals: 2 },
  residentMb: { title: 'resident MB', decimals: 0 },
  longestPauseMs: { title: 'longest pause ms', decimals: 1 },
  hitPercent: { title: 'hits %', decimals: 1 },
  durationMs: { title: 'duration ms', decimals: 0 },
  addedMemoryPercent: { title: 'added memory %', decimals: 1 },
};

/** Fixed, because each case's rows are printed as soon as it ends. */
const WIDTHS = [24, 18, 10, 10, 5];
const TEXT_COLUMNS = 2;

export const HEADER = row(['case', 'figure', 'respite', 'Redis', 'ratio']);

/** One row for each figure that the case has. */
export function formatRows(name: string, result: Result): string {
  return (Object.keys(FIGURES) as (keyof Figures)[])
    .filter((figure) => ratio(result, figure) !== undefined)
    .map((figure, index) => row([index === 0 ? name : '', FIGURES[figure].title, ...comparison(result, figure)]))
    .join('\n');
}

/** Both servers' figures, and their ratio. */
export function comparison(result: Result, figure: keyof Figures): string[] {
  const { decimals } = FIGURES[figure];
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const amounts = [result.subject, result.redis].map((figures) => figures[figure]?.toLocaleString('en', digits) ?? '');
  return [...amounts, ratio(result, figure)?.toFixed(2) ?? ''];
}

export function formatMeans(results: Results): string[] {
  return AVERAGED_GROUPS.flatMap((group) => {
    const mean = meanCpuRatio(results, group);
    return mean === undefined ? [] : `Geometric mean of the CPU ratios of \`${group}\`: ${mean.toFixed(2)}`;
  });
}

function row(cells: string[]): string {
  return cells.map((cell, at) => (at < TEXT_COLUMNS ? cell.padEnd(WIDTHS[at]) : cell.padStart(WIDTHS[at]))).join('  ');
}
