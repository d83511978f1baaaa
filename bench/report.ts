import type { Figures } from './case.ts';

const COLUMNS: { figure: keyof Figures; title: string; decimals: number }[] = [
  { figure: 'opsPerSecond', title: 'operations/s', decimals: 0 },
  { figure: 'cpuNsPerOp', title: 'CPU ns/operation', decimals: 0 },
  { figure: 'commandThreadNsPerOp', title: 'command thread ns', decimals: 0 },
  { figure: 'p99Ms', title: 'p99 ms', decimals: 2 },
  { figure: 'residentMb', title: 'resident MB', decimals: 0 },
  { figure: 'longestPauseMs', title: 'longest pause ms', decimals: 1 },
  { figure: 'hitPercent', title: 'hits %', decimals: 1 },
  { figure: 'durationMs', title: 'duration ms', decimals: 0 },
  { figure: 'addedMemoryPercent', title: 'added memory %', decimals: 1 },
];
const NAME_WIDTH = 18;
const CELL_WIDTH = 22;

/** The table is Markdown, so that it can go into the docs as it is. */
export const HEADER = [
  tableRow(
    'case',
    COLUMNS.map(({ title }) => title),
  ),
  tableRow(
    '-'.repeat(NAME_WIDTH),
    COLUMNS.map(() => '-'.repeat(CELL_WIDTH)),
  ),
].join('\n');

export function formatRow(name: string, subject: Figures, redis: Figures): string {
  const cells = COLUMNS.map(({ figure, decimals }) => {
    const [ours, theirs] = [subject[figure], redis[figure]];
    if (ours === undefined || theirs === undefined) return '';
    return `${(ours / theirs).toFixed(2)} (${ours.toFixed(decimals)}/${theirs.toFixed(decimals)})`;
  });
  return tableRow(name, cells);
}

function tableRow(name: string, cells: string[]): string {
  return `| ${[name.padEnd(NAME_WIDTH), ...cells.map((cell) => cell.padEnd(CELL_WIDTH))].join(' | ')} |`;
}
