import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { parseArgs } from 'node:util';
import type { Endpoint } from '../../platform/redis-connection.ts';
import type { OutputForm } from './output.ts';

export const USAGE = `Usage: respite cli [options] [command [argument ...]]

Runs one command, the commands on standard input, or a prompt.

  -h <host>          Server host (default: 127.0.0.1)
  -p <port>          Server port (default: 6379)
  -s <socket>        Unix socket, instead of host and port
  -u <url>           redis://[[user:]password@]host[:port][/db], or rediss:// for TLS
  -a, --pass <word>  Password. The REDISCLI_AUTH variable keeps it out of the process list
  --user <name>      ACL user, who needs a password too
  --no-auth-warning  Do not warn about a password on the command line
  -n <db>            Database number
  -c                 Follow a cluster's MOVED and ASK redirections
  -2, -3             Speak RESP2 (the default) or RESP3
  -x                 Read the last argument from standard input
  -r <count>         Repeat the command; -1 repeats it for ever
  -i <seconds>       Wait between repeats; fractions are allowed
  -e                 Stop with exit code 1 at an error reply
  --raw, --no-raw    Print bare values, or format them as for a terminal
  --json             Print replies as JSON, in RESP3 unless -2 is given
  --quoted-json      The same, with every byte outside ASCII escaped
  --tls              Connect with TLS
  --cacert <file>    Certificate of the authority to trust
  --cert <file>      Client certificate
  --key <file>       Private key of the client certificate
  --sni <name>       Name to expect in the server's certificate
  --insecure         Do not verify the server's certificate
  --help             Print this text

In place of a command:
  --scan             List the keys. -i waits between SCANs
  --bigkeys          Find the biggest key of each type. -i waits after every 100 SCANs
  --pattern <glob>   With --scan or --bigkeys: only the keys that match
  --count <number>   With --scan or --bigkeys: the COUNT of each SCAN (default: 10)
  --stat             Print the server's figures every second, or every -i seconds
  --rdb <file>       Save a dump of the server; - is standard output
  --pipe             Send standard input, in RESP or as lines, without waiting for each reply
  --pipe-timeout <s> With --pipe: seconds to wait for the last replies; 0 is for ever (default: 30)
  --eval <file> [key ...] [, argument ...]
                     Run a Lua script

At the prompt, Tab completes commands and keywords. The history is in ~/.respite_history,
or in the file that RESPITE_HISTFILE names.
`;

export interface ClientOptions {
  endpoint: Endpoint;
  user: string | undefined;
  password: string | undefined;
  warnOfPassword: boolean;
  db: number;
  resp3: boolean;
  followsRedirections: boolean;
  /** Undefined leaves the choice to where the output goes. */
  form: OutputForm | undefined;
  /** What to do in place of running commands. */
  mode: (typeof MODES)[number] | undefined;
  /** The file of `--rdb` or `--eval`. */
  modeFile: string;
  pattern: string | undefined;
  scanCount: number;
  pipeTimeoutSeconds: number;
  lastArgumentFromStdin: boolean;
  repeat: number;
  intervalMs: number;
  stopOnError: boolean;
  help: boolean;
  command: string[];
}

type Given = Map<string, string>;

const MODES = ['scan', 'bigkeys', 'stat', 'rdb', 'pipe', 'eval'] as const;
const FORMS = new Map<string, OutputForm>([
  ['raw', 'raw'],
  ['no-raw', 'terminal'],
  ['json', 'json'],
  ['quoted-json', 'quoted-json'],
]);
const WITH_VALUE = [
  ...['h', 'p', 's', 'u', 'a', 'n', 'r', 'i', 'pass', 'user', 'cacert', 'cert', 'key', 'sni'],
  ...['pattern', 'count', 'rdb', 'pipe-timeout', 'eval'],
];
const SWITCHES = [
  ...['2', '3', 'c', 'x', 'e', 'tls', 'insecure', 'no-auth-warning', 'help'],
  ...['scan', 'bigkeys', 'stat', 'pipe'],
  ...FORMS.keys(),
];
const MAX_INTERVAL_SECONDS = 2 ** 31 / 1000 - 1;

/** Reads redis-cli's options. Throws an error that names the one at fault. */
export function parseClientOptions(argv: string[], env: NodeJS.ProcessEnv): ClientOptions {
  const { given, command } = scanArguments(argv);
  const password = given.get('a') ?? env.REDISCLI_AUTH;
  if (given.has('user') && password === undefined) throw new Error('--user needs a password: use -a or REDISCLI_AUTH');
  const mode = modeOf(given, command);
  if (given.has('x') && command.length === 0 && mode !== 'eval') throw new Error('-x needs a command');
  const seconds = Number(given.get('i') ?? 0);
  if (!(seconds >= 0 && seconds <= MAX_INTERVAL_SECONDS)) throw new Error(`Invalid interval: '${given.get('i')}'`);
  const repeat = parseInteger(given.get('r') ?? '1', 'repeat count', -Infinity, Infinity);
  return {
    endpoint: endpointOf(given),
    user: given.get('user'),
    password,
    warnOfPassword: given.has('a') && !given.has('no-auth-warning'),
    db: parseInteger(given.get('n') ?? '0', 'database number', 0, 2 ** 31 - 1),
    resp3: given.has('3') || ((given.has('json') || given.has('quoted-json')) && !given.has('2')),
    followsRedirections: given.has('c'),
    form: FORMS.get([...given.keys()].findLast((name) => FORMS.has(name)) ?? ''),
    mode,
    modeFile: given.get(mode ?? '') ?? '',
    pattern: given.get('pattern'),
    scanCount: parseInteger(given.get('count') ?? '10', 'count', 1, 2 ** 31 - 1),
    pipeTimeoutSeconds: parseInteger(given.get('pipe-timeout') ?? '30', 'timeout', 0, MAX_INTERVAL_SECONDS),
    lastArgumentFromStdin: given.has('x'),
    repeat: repeat < 0 ? Infinity : repeat,
    intervalMs: seconds * 1000,
    stopOnError: given.has('e'),
    help: given.has('help'),
    command,
  };
}

function modeOf(given: Given, command: readonly string[]): ClientOptions['mode'] {
  const [mode, other] = MODES.filter((name) => given.has(name));
  if (other) throw new Error(`--${mode} and --${other} cannot be used together`);
  if (mode && mode !== 'eval' && command.length > 0)
    throw new Error(`--${mode} takes no command, and got '${command[0]}'`);
  return mode;
}

/** Options end at the command's name, so that `INCRBY n -1` keeps its argument. */
function scanArguments(args: string[]): { given: Given; command: string[] } {
  const options = Object.fromEntries(WITH_VALUE.map((name) => [name, { type: 'string' as const }]));
  const given: Given = new Map();
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') return { given, command: args.slice(token.index) };
    if (token.kind !== 'option') continue;
    const { name, rawName, value } = token;
    if (!WITH_VALUE.includes(name) && !SWITCHES.includes(name)) throw new Error(`Unrecognized option '${rawName}'`);
    if (WITH_VALUE.includes(name) !== (value !== undefined)) {
      throw new Error(`Option '${rawName}' ${value === undefined ? 'needs a' : 'takes no'} value`);
    }
    if (name === 'u') expandUrl(value as string, given);
    else given.set(name === 'pass' ? 'a' : name, value ?? '');
  }
  return { given, command: [] };
}

function expandUrl(text: string, given: Given): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The URL is not echoed: it may hold a password.
  if (url?.protocol !== 'redis:' && url?.protocol !== 'rediss:')
    throw new Error('-u needs a redis:// or rediss:// URL');
  if (/%(?![\da-f]{2})/i.test(text)) throw new Error('In a URL, % must be written as %25');
  const parts = {
    h: url.hostname.replace(/^\[(.*)\]$/, '$1'),
    p: url.port,
    n: url.pathname.slice(1),
    user: url.password && url.username,
    a: url.password || url.username,
    tls: url.protocol === 'rediss:' ? 'yes' : '',
  };
  for (const [name, value] of Object.entries(parts)) if (value) given.set(name, decodeURIComponent(value));
}

function endpointOf(given: Given): Endpoint {
  const path = given.get('s');
  const tls = tlsOf(given);
  if (path !== undefined) return { path, tls };
  return { host: given.get('h') ?? '127.0.0.1', port: parseInteger(given.get('p') ?? '6379', 'port', 1, 65535), tls };
}

function tlsOf(given: Given): ConnectionOptions | undefined {
  if (!given.has('tls')) {
    const stray = ['cacert', 'cert', 'key', 'sni', 'insecure'].find((name) => given.has(name));
    if (stray) throw new Error(`--${stray} needs --tls`);
    return undefined;
  }
  const [ca, cert, key] = ['cacert', 'cert', 'key'].map((name) => {
    const path = given.get(name);
    return path === undefined ? undefined : readFileSync(path);
  });
  const servername = given.get('sni');
  return { ca, cert, key, rejectUnauthorized: !given.has('insecure'), ...(servername && { servername }) };
}

export function parseInteger(text: string, meaning: string, min: number, max: number): number {
  const value = Number(text);
  if (!/^-?\d+$/.test(text) || value < min || value > max) throw new Error(`Invalid ${meaning}: '${text}'`);
  return value;
}
