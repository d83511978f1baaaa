import { splitWords } from '../protocol/words.ts';

/** Words are latin1. A blank line has none. */
export interface TypedCommand {
  words: readonly string[];
  repeat: number;
}

export const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

/** What redis-cli says of a line that cannot be split. */
export const INVALID_LINE = 'Invalid argument(s)\n';

/** Reads a line of input, on which a count may come before the command. Undefined for unbalanced quotes. */
export function parseLine(line: string): TypedCommand | undefined {
  const words = splitWords(line);
  if (!words) return undefined;
  const counted = words.length > 1 && /^[1-9]\d*$/.test(words[0]);
  return counted ? { words: words.slice(1), repeat: Number(words[0]) } : { words, repeat: 1 };
}

export function isFarewell({ words }: TypedCommand): boolean {
  return /^(quit|exit)$/i.test(words[0]);
}
