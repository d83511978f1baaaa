/** A string is sent as UTF-8; pass bytes for anything else. */
export type CommandPart = string | number | bigint | Uint8Array;

const CRLF = Buffer.from('\r\n');

/** Frames a command as a client sends it: an array of bulk strings. */
export function encodeCommand(parts: readonly CommandPart[]): Buffer {
  const pieces: Uint8Array[] = [];
  let text = `*${parts.length}\r\n`;
  for (const part of parts) {
    if (typeof part === 'object') {
      pieces.push(Buffer.from(`${text}$${part.length}\r\n`), part, CRLF);
      text = '';
    } else {
      text += `$${Buffer.byteLength(String(part))}\r\n${part}\r\n`;
    }
  }
  return pieces.length === 0 ? Buffer.from(text) : Buffer.concat([...pieces, Buffer.from(text)]);
}
