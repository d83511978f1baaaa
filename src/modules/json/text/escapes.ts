import { BACKSLASH, QUOTE, SPACE } from '../../../protocol/json-punctuation.ts';

/** The letters that may follow a backslash, and the characters that they stand for. */
export const ESCAPE_LETTERS = '"\\bfnrt/';
export const ESCAPED_CHARACTERS = '"\\\b\f\n\r\t/';

export function needsEscape(byte: number): boolean {
  return byte < SPACE || byte === QUOTE || byte === BACKSLASH;
}

/**
 * Whether four bytes are all ASCII that needs no escape. Subtracting from each byte sets its high bit if it was lower:
 * than a space, or than 1 once a quote or a backslash has been turned to 0.
 */
export function arePlain(word: number): boolean {
  const control = (word - 0x20202020) | 0;
  const quote = ((word ^ 0x22222222) - 0x01010101) | 0;
  const backslash = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
  return ((word | control | quote | backslash) & 0x80808080) === 0;
}
