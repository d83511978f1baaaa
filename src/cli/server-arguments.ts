import { quote, splitWords } from '../protocol/words.ts';

/** What redis-server's arguments ask for. They are read in this order, so the last wins. */
export interface ServerArguments {
  /** Something to print, in place of running a server. */
  readonly asksFor: 'help' | 'version' | undefined;
  readonly configFile: string | undefined;
  readonly readsStdin: boolean;
  readonly isSentinel: boolean;
  /** The `--directive value ...` arguments, as the lines of a config file. */
  readonly directives: string;
}

const REQUESTS = new Map<string, ServerArguments['asksFor']>([
  ['-h', 'help'],
  ['--help', 'help'],
  ['-v', 'version'],
  ['--version', 'version'],
]);

export function parseServerArguments(argv: readonly string[]): ServerArguments {
  const configFile = argv.length > 0 && !argv[0].startsWith('-') ? argv[0] : undefined;
  const lines: string[] = [];
  let asksFor: ServerArguments['asksFor'];
  let readsStdin = false;
  // The word after a lone name is its value, even if it starts with two dashes.
  let needsValue = false;
  for (let at = configFile === undefined ? 0 : 1; at < argv.length; at++) {
    const given = Buffer.from(argv[at]).toString('latin1');
    const word: string = needsValue ? given : inLongForm(given);
    if (word === '-' && (at === 0 || at === argv.length - 1)) {
      readsStdin = true;
    } else if (!needsValue && REQUESTS.has(word) && (at === 0 || word.startsWith('--'))) {
      asksFor ??= REQUESTS.get(word);
    } else if (needsValue || !word.startsWith('--')) {
      const line = lines.pop();
      lines.push(line === undefined ? quote(word) : `${line} ${quote(word)}`);
      needsValue = false;
    } else if (word.toLowerCase() === '--save' && inLongForm(argv[at + 1] ?? '--').startsWith('--')) {
      lines.push('save ""');
    } else if (/^--[\w-]+=/.test(word)) {
      const equals = word.indexOf('=');
      lines.push(`${word.slice(2, equals)} ${quote(word.slice(equals + 1))}`);
    } else {
      lines.push(word.slice(2));
      needsValue = word !== '--sentinel' && splitWords(word)?.length === 1;
    }
  }
  const directives = lines.filter((line) => line !== 'sentinel').join('\n');
  return { asksFor, configFile, readsStdin, isSentinel: argv.includes('--sentinel'), directives };
}

/** `-p`, `-p7000` and `-p=7000` stand for `--port`. */
function inLongForm(word: string): string {
  return word === '-p' ? '--port' : word.replace(/^-p(?:=|(?=\d))/, '--port=');
}
