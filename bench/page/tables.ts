import type { Figures } from '../case.ts';
import { markdown } from '../markdown.ts';
import { comparison, FIGURES } from '../report.ts';
import { peersIn, type Result, type Results, ratio } from '../results.ts';

const always = (): boolean => true;

/** Every load case has a p99 and a resident size too, but they say little beside the cases made to measure those. */
const TABLES: [figure: keyof Figures, isWanted: (result: Result) => boolean][] = [
  ['cpuNsPerOp', always],
  ['p999Ms', always],
  ['residentMb', ({ subject }) => subject.cpuNsPerOp === undefined],
  ['addedMemoryPercent', always],
  ['hitPercent', always],
  ['recallPercent', always],
  ['bytesPerElement', always],
  ['longestPauseMs', always],
  ['durationMs', always],
];

/** A table for each figure, with the cases that have it. */
export function formatTables(results: Results): string[] {
  const peers = peersIn(results);
  return TABLES.flatMap(([figure, isWanted]) => {
    const rows = Object.entries(results)
      .filter(([, result]) => ratio(result, figure) !== undefined && isWanted(result))
      .map(([name, result]) => [`\`${name}\``, ...comparison(result, figure, peers)]);
    return rows.length === 0 ? [] : markdown([[FIGURES[figure].title, 'respite', ...peers, 'ratio'], ...rows]);
  });
}
