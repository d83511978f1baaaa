import { decodeLatin1, decodeUtf8, toByteString } from '../protocol/bytes.ts';
import { Slice } from '../protocol/slice.ts';
import { isUtf8 } from '../protocol/utf8.ts';
import { quote } from '../protocol/words.ts';

/** Only this much of a name is kept, so that memory does not depend on the names. */
export const MAX_NAME_BYTES = 1024;

/** Control, invisible and direction-changing characters, and the backslash that spells them. */
const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}\\]/gu;

function spell(latin1: string): string {
  return quote(latin1).slice(1, -1);
}

/** A name as printable text, with redis-cli's escapes. Readable UTF-8 stays as it is. */
export function nameText(name: Uint8Array, maxBytes = MAX_NAME_BYTES): string {
  let end = Math.min(name.length, maxBytes);
  // A cut in the middle of a character would make all of the text look binary.
  for (let back = 0; back < 3 && end < name.length && (name[end] & 0xc0) === 0x80; back++) end--;
  const kept = name.subarray(0, end);
  const text = isUtf8(Slice.of(kept))
    ? decodeUtf8(kept).replace(UNPRINTABLE, (character) => spell(toByteString(character)))
    : spell(decodeLatin1(kept));
  return name.length > kept.length ? `${text}…` : text;
}
