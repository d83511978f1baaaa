import { isSpace } from '../../../lua/number-text.ts';
import { fromByteString, toByteString } from '../../../protocol/bytes.ts';
import { Slice } from '../../../protocol/slice.ts';
import { isUtf8 } from '../../../protocol/utf8.ts';

export function isAscii(bytes: string): boolean {
  for (let i = 0; i < bytes.length; i++) if (bytes.charCodeAt(i) > 0x7f) return false;
  return true;
}

/** UTF-8 bytes in lower case. Of bytes that are not UTF-8, only the ASCII letters change. */
export function lowerCase(bytes: string): string {
  return isAscii(bytes) ? bytes.toLowerCase() : changeCase(bytes, (text) => text.toLowerCase());
}

export function upperCase(bytes: string): string {
  return changeCase(bytes, (text) => text.toUpperCase());
}

function changeCase(bytes: string, change: (text: string) => string): string {
  return isUtf8(Slice.of(bytes)) ? toByteString(change(fromByteString(bytes))) : bytes.replace(/[a-z]+/gi, change);
}

/** Without the ASCII white space at both ends. `String.trim` would also take the last byte of "à". */
export function trimmed(bytes: string): string {
  let [start, end] = [0, bytes.length];
  while (start < end && isSpace(bytes.charCodeAt(start))) start++;
  while (end > start && isSpace(bytes.charCodeAt(end - 1))) end--;
  return bytes.slice(start, end);
}

/** Letters, digits, the underscore and all that is not ASCII. Any other byte ends a word, unless it is escaped. */
export function isWordByte(byte: number): boolean {
  const letter = byte | 0x20;
  return (letter >= 0x61 && letter <= 0x7a) || (byte >= 0x30 && byte <= 0x39) || byte === 0x5f || byte > 0x7f;
}

export function withoutEscapes(text: string): string {
  return text.replace(/\\(.)/gs, '$1');
}
