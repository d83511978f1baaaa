import { statSync, writeFileSync } from 'node:fs';
import { describeSystemError } from '../../platform/system-error.ts';
import { Output } from '../client/output.ts';
import { DumpSource } from './dump-source.ts';
import { formatCsv } from './formats/csv.ts';
import { formatPage } from './formats/page.ts';
import { formatTable } from './formats/table.ts';
import { LiveSource } from './live-source.ts';
import { type Format, type InspectOptions, parseInspectOptions, USAGE } from './options.ts';
import { ProgressBar } from './progress-bar.ts';
import { buildReport, type Report } from './report.ts';

const FORMATTERS: Record<Format, (report: Report) => string> = {
  table: formatTable,
  json: (report) => `${JSON.stringify(report, null, 2)}\n`,
  csv: formatCsv,
  html: formatPage,
};

/** Runs `respite inspect` with the arguments after those words, and returns the exit code. */
export async function runInspect(argv: string[]): Promise<number> {
  const stdout = new Output(true);
  let options: InspectOptions | 'help' | undefined;
  try {
    options = parseInspectOptions(argv, process.env);
    const text = options === 'help' ? USAGE : await inspect(options);
    if (options !== 'help' && options.output !== undefined) save(options.output, text);
    else await stdout.write(Buffer.from(text).toString('latin1'));
    return 0;
  } catch (error) {
    if (!stdout.isAbandoned) console.error((error as Error).message);
    if (!options) console.error("Try 'respite inspect --help'.");
    return 1;
  }
}

async function inspect(options: InspectOptions): Promise<string> {
  const { target, output, format } = options;
  if (typeof target === 'string' && output !== undefined && isSameFile(target, output))
    throw new Error('The report would overwrite the dump: give --output another file');
  const source = typeof target === 'string' ? new DumpSource(target) : new LiveSource(target);
  const bar = new ProgressBar(process.stderr);
  try {
    return FORMATTERS[format](await buildReport(source, options, (share, keys) => bar.show(share, keys)));
  } finally {
    bar.clear();
  }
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
