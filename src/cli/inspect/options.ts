import { parseArgs } from 'node:util';
import { parseClientOptions } from '../client/options.ts';
import type { LiveTarget } from './live-source.ts';
import type { ReportOptions } from './report.ts';

export const USAGE = `Usage: respite inspect [options] <dump.rdb | redis://[[user:]password@]host[:port][/db]>

Reports big keys, memory by type and by prefix, and when keys expire. It reads a dump
as a stream, and a running respite or Redis with SCAN: every database, or the URL's.

  -f, --format <name>    table (the default), json, csv or html
  -o, --output <file>    Write to a file. Its extension chooses the format, unless -f does
  --big-string <size>    A longer string is big (default: 10kb)
  --big-elements <n>     A collection with more elements is big (default: 5000)
  --top <n>              List this many big keys and prefixes (default: 50)
  --separator <text>     What ends a prefix (default: a colon)
  --depth <n>            Separators in a prefix at most (default: 1)
  --timeout <seconds>    Give up on a server that stays silent (default: 30)
  -h, --help             Print this text

For a rediss:// URL:
  --cacert <file>        Certificate of the authority to trust
  --cert <file>          Client certificate
  --key <file>           Private key of the client certificate
  --sni <name>           Name to expect in the server's certificate
  --insecure             Do not verify the server's certificate

The REDISCLI_AUTH variable keeps a password out of the process list.
`;

const FORMATS = ['table', 'json', 'csv', 'html'] as const;
export type Format = (typeof FORMATS)[number];

export interface InspectOptions extends ReportOptions {
  /** A path, or a server. */
  readonly target: string | LiveTarget;
  readonly format: Format;
  readonly output: string | undefined;
}

const TLS_OPTIONS = ['cacert', 'cert', 'key', 'sni', 'insecure'] as const;
const SIZE_UNITS = ['b', 'kb', 'mb', 'gb'];
const OPTIONS = {
  format: { type: 'string', short: 'f' },
  output: { type: 'string', short: 'o' },
  'big-string': { type: 'string', default: '10kb' },
  'big-elements': { type: 'string', default: '5000' },
  top: { type: 'string', default: '50' },
  separator: { type: 'string', default: ':' },
  depth: { type: 'string', default: '1' },
  timeout: { type: 'string', default: '30' },
  help: { type: 'boolean', short: 'h' },
  cacert: { type: 'string' },
  cert: { type: 'string' },
  key: { type: 'string' },
  sni: { type: 'string' },
  insecure: { type: 'boolean' },
} as const;

/** Throws an error that names the argument at fault. */
export function parseInspectOptions(args: string[], env: NodeJS.ProcessEnv): InspectOptions | 'help' {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) return 'help';
  if (positionals.length !== 1) throw new Error('Name one dump file or redis:// URL');
  if (values.separator === '') throw new Error('--separator must not be empty');
  const [place] = positionals;
  const tlsArgs = TLS_OPTIONS.filter((name) => values[name] !== undefined).map((name) =>
    name === 'insecure' ? '--insecure' : `--${name}=${values[name]}`,
  );
  if (tlsArgs.length > 0 && !/^rediss:/i.test(place))
    throw new Error(`${tlsArgs[0].split('=')[0]} needs a rediss:// URL`);
  const timeoutSeconds = count('--timeout', values.timeout, 1, 86_400);
  return {
    target: /^(\w+:\/\/|rediss?:)/i.test(place) ? { ...serverAt(place, tlsArgs, env), timeoutSeconds } : place,
    format: formatOf(values.format, values.output),
    output: values.output,
    thresholds: {
      stringBytes: size('--big-string', values['big-string']),
      elements: count('--big-elements', values['big-elements'], 0, Number.MAX_SAFE_INTEGER),
    },
    prefixRule: { separator: Buffer.from(values.separator), depth: count('--depth', values.depth, 1, 100) },
    top: count('--top', values.top, 1, 1_000_000),
  };
}

function serverAt(text: string, tlsArgs: string[], env: NodeJS.ProcessEnv): Omit<LiveTarget, 'timeoutSeconds'> {
  // The URL is not echoed: it may hold a password.
  if (!/^rediss?:\/\//i.test(text) || !URL.canParse(text))
    throw new Error('The URL must have the form redis[s]://[[user:]password@]host[:port][/db]');
  const { endpoint, user, password, db } = parseClientOptions(['-u', text, ...tlsArgs], env);
  return { endpoint, user, password, db: new URL(text).pathname.length > 1 ? db : undefined };
}

function formatOf(name: string | undefined, output = ''): Format {
  if (name === undefined) return FORMATS.find((format) => output.toLowerCase().endsWith(`.${format}`)) ?? 'table';
  const format = FORMATS.find((each) => each === name.toLowerCase());
  if (!format) throw new Error(`--format takes ${FORMATS.join(', ')}, not '${name}'`);
  return format;
}

function count(option: string, text: string, min: number, max: number): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new Error(`${option} takes a whole number from ${min} to ${max}, not '${text}'`);
}

function size(option: string, text: string): number {
  const [, digits, unit = 'b'] = /^(\d+) ?([kmg]?b)?$/.exec(text.toLowerCase()) ?? [];
  if (digits === undefined) throw new Error(`${option} takes a size such as 500, 10kb or 2mb, not '${text}'`);
  return Number(digits) * 1024 ** SIZE_UNITS.indexOf(unit);
}
