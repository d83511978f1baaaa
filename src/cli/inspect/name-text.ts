import { isUtf8 } from 'node:buffer';
import { quote } from '../../protocol/words.ts';
import { MAX_NAME_BYTES } from './key-source.ts';

/** Control, invisible and direction-changing characters, and the backslash that spells them. */
const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}\\]/gu;

function spell(bytes: Buffer): string {
  return quote(bytes.toString('latin1')).slice(1, -1);
}

/** A name as printable text, with redis-cli's escapes. Readable UTF-8 stays as it is. */
export function nameText(name: Buffer): string {
  const kept = name.subarray(0, MAX_NAME_BYTES);
  const text = isUtf8(kept)
    ? kept.toString().replace(UNPRINTABLE, (character) => spell(Buffer.from(character)))
    : spell(kept);
  return name.length > kept.length ? `${text}…` : text;
}
