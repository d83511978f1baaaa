import { splitWords } from '../../protocol/words.ts';

export interface ConfigLine {
  /** As written, without its line ending. */
  readonly text: string;
  /** Empty for a comment or a blank line; undefined if its quotes do not balance. */
  readonly words: readonly string[] | undefined;
}

export const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** In UTF-8, or in Windows-1252. Text that is copied from a web page often has them, and they look like spaces. */
const NO_BREAK_SPACE = /\xc2\xa0|\xe2\x80\xaf|(?<![\x80-\xff])\xa0/;

/** What to add to the error about a line, if it has a character that its author probably cannot see. */
export function hintFor(line: string): string {
  return NO_BREAK_SPACE.test(line) ? ' The line has a no-break space, which does not separate words.' : '';
}

/** Splits a config file, given as latin1, into lines and words. */
export function splitConfig(content: string): ConfigLine[] {
  const lines = content.slice(content.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0).split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines.map((text) => ({ text, words: /^[ \t]*#/.test(text) ? [] : splitWords(text) }));
}
