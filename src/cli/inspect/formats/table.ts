import type { Report } from '../../../remote/analysis/report.ts';
import * as say from '../../../remote/analysis/wording.ts';

const BAR_COLUMNS = 20;
const EIGHTHS = ' ▏▎▍▌▋▊▉';

/** The report for a terminal. */
export function formatTable(report: Report): string {
  const { source, takenAt, keys, memoryBytes, databases, expiry } = report;
  const warnings = expiry.avalanches.map((period) => `Avalanche: ${say.avalancheText(report, period)}`);
  const sections = [
    [
      `${source} at ${say.timeText(takenAt)}`,
      `${say.countText(keys, 'key')} in ${say.bytesText(memoryBytes)} of memory, ${say.memoryNote(report)}`,
      ...report.notes,
    ],
    ['BIG KEYS', say.bigKeysNote(report), ...bigKeyLines(report)],
    keys > 0 ? ['MEMORY BY TYPE', ...usageLines(report, 'type', say.typeRows(report))] : [],
    report.nodes.length > 0 ? ['MEMORY BY NODE', ...usageLines(report, 'node', say.nodeRows(report))] : [],
    databases.length > 1 ? ['MEMORY BY DATABASE', ...usageLines(report, 'database', say.databaseRows(report))] : [],
    keys > 0
      ? ['MEMORY BY PREFIX', say.prefixesNote(report), ...usageLines(report, 'prefix', say.prefixRows(report))]
      : [],
    ['EXPIRY', say.expiryNote(report), ...expiryLines(report)],
    warnings.length > 0 ? [...warnings, say.AVALANCHE_ADVICE] : [],
  ];
  const paragraphs = sections.map((lines) => lines.filter(Boolean).join('\n'));
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

function bigKeyLines({ bigKeys }: Report): string[] {
  const rows = bigKeys.largest.map((key) => [
    say.bytesText(key.memoryBytes),
    say.lengthText(key),
    key.type,
    String(key.db),
    key.name || '""',
  ]);
  return columns(['memory', 'length', 'type', 'db', 'key'], rows);
}

function usageLines(report: Report, title: string, usages: say.UsageRow[]): string[] {
  const rows = usages.map(({ label, keys, memoryBytes }) => [
    say.bytesText(memoryBytes),
    say.shareText(memoryBytes, report.memoryBytes),
    bar(memoryBytes / report.memoryBytes),
    say.numberText(keys),
    label,
  ]);
  return columns(['memory', 'share', '', 'keys', title], rows);
}

function expiryLines({ expiry: { histogram, later } }: Report): string[] {
  const most = Math.max(later, ...histogram.map(({ keys }) => keys));
  const row = (label: string, keys: number, mark = ''): string[] => [
    label,
    say.numberText(keys),
    bar(keys / most),
    mark,
  ];
  const rows = histogram.map((period) =>
    row(say.periodText(period), period.keys, period.hasAvalanche ? '◀ avalanche' : ''),
  );
  return columns(['time left', 'keys', '', ''], later > 0 ? [...rows, row('later', later)] : rows);
}

function bar(share: number): string {
  const eighths = Math.ceil(share * BAR_COLUMNS * 8) || 0;
  return ('█'.repeat(eighths >> 3) + EIGHTHS[eighths & 7].trim()).padEnd(BAR_COLUMNS);
}

/** The last column is not padded, so a name of any length or script leaves the others in line. */
function columns(titles: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const widths = titles.map((title, at) => rows.reduce((width, row) => Math.max(width, row[at].length), title.length));
  const align = (cell: string, at: number): string => (at < titles.length - 1 ? cell.padStart(widths[at]) : cell);
  return [titles, ...rows].map((row) => `  ${row.map(align).join('  ')}`.trimEnd());
}
