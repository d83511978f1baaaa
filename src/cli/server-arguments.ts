import { quote, splitWords } from '../protocol/words.ts';

/** What redis-server's arguments ask for. They are read in this order, so the last wins. */
export interface ServerArguments {
  readonly configFile: string | undefined;
  readonly readsStdin: boolean;
  readonly isSentinel: boolean;
  /** The `--directive value ...` arguments, as the lines of a config file. */
  readonly directives: string;
}

export function parseServerArguments(argv: readonly string[]): ServerArguments {
  const configFile = argv.length > 0 && !argv[0].startsWith('-') ? argv[0] : undefined;
  const lines: string[] = [];
  let readsStdin = false;
  // The word after a lone name is its value, even if it starts with two dashes.
  let needsValue = false;
  for (let at = configFile === undefined ? 0 : 1; at < argv.length; at++) {
    const word = Buffer.from(argv[at]).toString('latin1');
    if (word === '-' && (at === 0 || at === argv.length - 1)) {
      readsStdin = true;
    } else if (needsValue || !word.startsWith('--')) {
      const line = lines.pop();
      lines.push(line === undefined ? quote(word) : `${line} ${quote(word)}`);
      needsValue = false;
    } else if (word.toLowerCase() === '--save' && (argv[at + 1] ?? '--').startsWith('--')) {
      lines.push('save ""');
    } else {
      lines.push(word.slice(2));
      needsValue = word !== '--sentinel' && splitWords(word)?.length === 1;
    }
  }
  const directives = lines.filter((line) => line !== 'sentinel').join('\n');
  return { configFile, readsStdin, isSentinel: argv.includes('--sentinel'), directives };
}
