import { existsSync, statSync, writeFileSync } from 'node:fs';
import { describeSystemError } from '../../platform/system-error.ts';
import { toByteString } from '../../protocol/bytes.ts';
import { buildReport, type Report } from '../../remote/analysis/report.ts';
import { subcommand } from '../subcommand.ts';
import { formatCsv } from './formats/csv.ts';
import { formatPage } from './formats/page.ts';
import { formatTable } from './formats/table.ts';
import { inspectionOfServer } from './live-source.ts';
import { type Format, type InspectOptions, parseInspectOptions, USAGE } from './options.ts';
import { ProgressBar } from './progress-bar.ts';
import { inspectionOfPath } from './stored-data.ts';

const DATA_FILE = /(\.(rdb|aof|manifest)|nodes\.conf)$/;
const FORMATTERS: Record<Format, (report: Report) => string> = {
  table: formatTable,
  json: (report) => `${JSON.stringify(report, null, 2)}\n`,
  csv: formatCsv,
  html: formatPage,
};

export const runInspect = subcommand('inspect', USAGE, parseInspectOptions, async (options, stdout) => {
  const text = FORMATTERS[options.format](await inspect(options));
  if (options.output === undefined) await stdout.write(toByteString(text));
  else save(options.output, text);
});

async function inspect(options: InspectOptions): Promise<Report> {
  const { target, output, isOneNode } = options;
  if (typeof target === 'string' && output !== undefined) checkOutput(target, output);
  const inspection =
    typeof target === 'string' ? inspectionOfPath(target) : await inspectionOfServer(target, isOneNode);
  const bar = new ProgressBar(process.stderr);
  try {
    return await buildReport(inspection, options, (share, keys) => bar.show(share, keys));
  } finally {
    bar.clear();
  }
}

function checkOutput(input: string, output: string): void {
  if (isSameFile(input, output) || (DATA_FILE.test(output) && existsSync(output)))
    throw new Error('The report would overwrite the dump or the AOF: give --output another file');
}

function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

function save(path: string, text: string): void {
  try {
    writeFileSync(path, text);
  } catch (cause) {
    throw new Error(`Could not write ${path}: ${describeSystemError(cause)}`, { cause });
  }
}
