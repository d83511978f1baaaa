import type { Period } from '../../../remote/analysis/expiry-times.ts';
import type { Report } from '../../../remote/analysis/report.ts';
import { timeAfter } from '../../../remote/analysis/wording.ts';

const COLUMNS = ['section', 'db', 'name', 'type', 'keys', 'length', 'memoryBytes', 'expiresAt', 'until'] as const;

type Cell = string | number | null | undefined;
type Row = Partial<Record<(typeof COLUMNS)[number], Cell>>;

/** The report as one RFC 4180 table, whose first column says what each row is. */
export function formatCsv(report: Report): string {
  const { source, keys, memoryBytes, bigKeys, types, databases, prefixes, expiry } = report;
  const timed = (period: Period): Row => ({
    keys: period.keys,
    expiresAt: timeAfter(report, period.fromSeconds),
    until: timeAfter(report, period.toSeconds),
  });
  const sections: Record<string, Row[]> = {
    total: [{ name: source, keys, memoryBytes }],
    note: report.notes.map((name) => ({ name })),
    node: report.nodes.map((usage) => ({ ...usage, name: usage.node })),
    'big-keys': [{ keys: bigKeys.count }],
    'big-key': bigKeys.largest,
    type: types,
    database: databases,
    prefix: prefixes.largest.map((usage) => ({ ...usage, name: usage.prefix })),
    'other-prefixes': [prefixes.others],
    overdue: [{ keys: expiry.overdue, until: report.takenAt }],
    expiry: [
      ...expiry.histogram.map(timed),
      { keys: expiry.later, expiresAt: timeAfter(report, expiry.histogram.at(-1)?.toSeconds ?? 0) },
    ],
    avalanche: expiry.avalanches.map(timed),
  };
  const lines = Object.entries(sections).flatMap(([section, rows]) =>
    rows.map((row) => COLUMNS.map((column) => cellText(column === 'section' ? section : row[column]))),
  );
  return [COLUMNS, ...lines].map((cells) => `${cells.join(',')}\r\n`).join('');
}

/** A spreadsheet would run text that starts like a formula, even in quotes. An apostrophe makes it text. */
function cellText(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = /^\s*[=+\-@']/.test(cell) ? `'${cell}` : cell;
  return /[",; ]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
