import { concatBytes, encodeUtf8, utf8Length } from './bytes.ts';

/** A string is sent as UTF-8; pass bytes for anything else. */
export type CommandPart = string | number | bigint | Uint8Array;

const CRLF = encodeUtf8('\r\n');

/** Frames a command as a client sends it: an array of bulk strings. */
export function encodeCommand(parts: readonly CommandPart[]): Uint8Array {
  const pieces: Uint8Array[] = [];
  let text = `*${parts.length}\r\n`;
  for (const part of parts) {
    if (typeof part === 'object') {
      pieces.push(encodeUtf8(`${text}$${part.length}\r\n`), part, CRLF);
      text = '';
    } else {
      text += `$${utf8Length(String(part))}\r\n${part}\r\n`;
    }
  }
  return pieces.length === 0 ? encodeUtf8(text) : concatBytes([...pieces, encodeUtf8(text)]);
}
