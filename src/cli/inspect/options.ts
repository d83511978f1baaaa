import { parseArgs } from 'node:util';
import { toByteString } from '../../protocol/bytes.ts';
import { DEFAULT_REPORT_OPTIONS as DEFAULTS, type ReportOptions } from '../../remote/analysis/report.ts';
import { parseCount, parseTarget, URL_OPTIONS, URL_USAGE } from '../remote/target.ts';
import type { LiveTarget } from './live-source.ts';

export const USAGE = `Usage: respite inspect [options] <path | redis://[[user:]password@]host[:port][/db]>

Reports big keys, memory by type and by prefix, and when keys expire. The path is a dump,
an AOF, a data directory or the folder of a local cluster, and is only read. A running
respite or Redis is read with SCAN: every database or the URL's, on every master of a cluster.

  -f, --format <name>    table (the default), json, csv or html
  -o, --output <file>    Write to a file. Its extension chooses the format, unless -f does
  --big-string <size>    A longer string is big (default: 10kb)
  --big-elements <n>     A collection with more elements is big (default: 5000)
  --top <n>              List this many big keys and prefixes (default: 50)
  --separator <text>     What ends a prefix (default: a colon)
  --depth <n>            Separators in a prefix at most (default: 1)
  --node                 Read only the cluster node that the URL names
  --timeout <seconds>    Give up on a server that stays silent (default: 30)
  -h, --help             Print this text

${URL_USAGE}`;

const FORMATS = ['table', 'json', 'csv', 'html'] as const;
export type Format = (typeof FORMATS)[number];

export interface InspectOptions extends ReportOptions {
  /** A path, or a server. */
  readonly target: string | LiveTarget;
  readonly isOneNode: boolean;
  readonly format: Format;
  readonly output: string | undefined;
}

const SIZE_UNITS = ['b', 'kb', 'mb', 'gb'];
const OPTIONS = {
  format: { type: 'string', short: 'f' },
  output: { type: 'string', short: 'o' },
  'big-string': { type: 'string', default: String(DEFAULTS.thresholds.stringBytes) },
  'big-elements': { type: 'string', default: String(DEFAULTS.thresholds.elements) },
  top: { type: 'string', default: String(DEFAULTS.top) },
  separator: { type: 'string', default: DEFAULTS.prefixRule.separator },
  depth: { type: 'string', default: String(DEFAULTS.prefixRule.depth) },
  node: { type: 'boolean', default: false },
  ...URL_OPTIONS,
} as const;

/** Throws an error that names the argument at fault. */
export function parseInspectOptions(args: string[], env: NodeJS.ProcessEnv): InspectOptions {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (positionals.length !== 1) throw new Error('Name one dump file, AOF, data directory or redis:// URL');
  if (values.separator === '') throw new Error('--separator must not be empty');
  const [place] = positionals;
  return {
    target: parseTarget(place, values, env) ?? place,
    isOneNode: values.node,
    format: formatOf(values.format, values.output),
    output: values.output,
    thresholds: {
      stringBytes: size('--big-string', values['big-string']),
      elements: parseCount('--big-elements', values['big-elements'], 0, Number.MAX_SAFE_INTEGER),
    },
    prefixRule: { separator: toByteString(values.separator), depth: parseCount('--depth', values.depth, 1, 100) },
    top: parseCount('--top', values.top, 1, 1_000_000),
  };
}

function formatOf(name: string | undefined, output = ''): Format {
  if (name === undefined) return FORMATS.find((format) => output.toLowerCase().endsWith(`.${format}`)) ?? 'table';
  const format = FORMATS.find((each) => each === name.toLowerCase());
  if (!format) throw new Error(`--format takes ${FORMATS.join(', ')}, not '${name}'`);
  return format;
}

function size(option: string, text: string): number {
  const [, digits, unit = 'b'] = /^(\d+) ?([kmg]?b)?$/.exec(text.toLowerCase()) ?? [];
  if (digits === undefined) throw new Error(`${option} takes a size such as 500, 10kb or 2mb, not '${text}'`);
  return Number(digits) * 1024 ** SIZE_UNITS.indexOf(unit);
}
