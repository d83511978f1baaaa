import type { Figures } from './case.ts';
import { AVERAGED_GROUPS, meanCpuRatio, peersIn, type Result, type Results, ratio } from './results.ts';

export const FIGURES: Record<keyof Figures, { title: string; decimals: number }> = {
  cpuNsPerOp: { title: 'CPU ns/operation', decimals: 0 },
  commandThreadNsPerOp: { title: 'command thread ns', decimals: 0 },
  opsPerSecond: { title: 'operations/s', decimals: 0 },
  p99Ms: { title: 'p99 ms', decimals: 2 },
  p999Ms: { title: 'p99.9 ms', decimals: 2 },
  residentMb: { title: 'resident MB', decimals: 0 },
  longestPauseMs: { title: 'longest pause ms', decimals: 1 },
  hitPercent: { title: 'hits %', decimals: 1 },
  recallPercent: { title: 'recall %', decimals: 1 },
  bytesPerElement: { title: 'bytes/element', decimals: 0 },
  durationMs: { title: 'duration ms', decimals: 0 },
  addedMemoryPercent: { title: 'added memory %', decimals: 1 },
};

/** Fixed, because each case's rows are printed as soon as it ends. */
const TEXT_WIDTHS = [26, 18];
const NUMBER_WIDTH = 13;

export function formatHeader(peers: readonly string[]): string {
  return row(['case', 'figure', 'respite', ...peers, 'ratio']);
}

/** One row for each figure that the case has. */
export function formatRows(name: string, result: Result, peers: readonly string[]): string {
  return (Object.keys(FIGURES) as (keyof Figures)[])
    .filter((figure) => result.subject[figure] !== undefined)
    .map((figure, index) => row([index === 0 ? name : '', FIGURES[figure].title, ...comparison(result, figure, peers)]))
    .join('\n');
}

/** Each server's figure, and the ratio to the best peer's. */
export function comparison(result: Result, figure: keyof Figures, peers: readonly string[]): string[] {
  const { decimals } = FIGURES[figure];
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const amounts = [result.subject, ...peers.map((peer) => result.peers[peer])].map(
    (figures) => figures?.[figure]?.toLocaleString('en', digits) ?? '',
  );
  return [...amounts, ratio(result, figure)?.toFixed(2) ?? ''];
}

export function formatMeans(results: Results): string[] {
  return AVERAGED_GROUPS.flatMap((group) => {
    const mean = meanCpuRatio(results, group);
    if (mean === undefined) return [];
    const each = peersIn(results).map((peer) => `${meanCpuRatio(results, group, peer)?.toFixed(2)} of ${peer}`);
    return `Geometric mean of the CPU ratios of \`${group}\`: ${mean.toFixed(2)} of the best peer, ${each.join(', ')}`;
  });
}

function row(cells: string[]): string {
  return cells
    .map((cell, at) => (at < TEXT_WIDTHS.length ? cell.padEnd(TEXT_WIDTHS[at]) : cell.padStart(NUMBER_WIDTH)))
    .join(' ');
}
