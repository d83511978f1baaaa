import { splitWords } from '../../protocol/words.ts';

export interface ConfigLine {
  /** As written, without its line ending. */
  readonly text: string;
  /** Empty for a comment or a blank line; undefined if its quotes do not balance. */
  readonly words: readonly string[] | undefined;
}

export const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** Splits a config file, given as latin1, into lines and words. */
export function splitConfig(content: string): ConfigLine[] {
  const lines = content.slice(content.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0).split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines.map((text) => ({ text, words: /^[ \t]*#/.test(text) ? [] : splitWords(text) }));
}
