import { Block } from './block.ts';
import { ByteBuffer } from './byte-buffer.ts';
import { encodeUtf8, pooledBytes, utf8Length } from './bytes.ts';

/** A string is sent as UTF-8; pass bytes for anything else. */
export type CommandPart = string | number | bigint | Uint8Array;

/** Up to this length, looking at each character is quicker than a call of the encoder. */
const SHORT_TEXT_CHARS = 48;
/** Room for any header, and for the end of a part. */
const FRAMING_BYTES = 24;
const [CR, LF] = [0x0d, 0x0a];

/** Frames a command as a client sends it: an array of bulk strings. */
export function encodeCommand(parts: readonly CommandPart[]): Uint8Array {
  const out = new ByteBuffer();
  const sizeOf = (part: CommandPart): number => (typeof part === 'object' ? part.length : utf8Length(String(part)));
  out.adopt(
    new Block(pooledBytes(parts.reduce<number>((sum, part) => sum + sizeOf(part) + FRAMING_BYTES, FRAMING_BYTES))),
  );
  appendCommand(out, parts);
  return out.contents().toBuffer();
}

/** If the command is too large for the buffer, this throws and has appended nothing. */
export function appendCommand(out: ByteBuffer, parts: readonly CommandPart[]): void {
  const start = out.length;
  try {
    writeCount(out, '*', parts.length);
    for (const part of parts) {
      const text = typeof part === 'object' ? part : String(part);
      const body = typeof text === 'object' || isShortAscii(text) ? text : encodeUtf8(text);
      writeCount(out, '$', body.length);
      if (typeof body === 'string') out.appendText(body);
      else out.appendBytes(body);
      endLine(out);
    }
  } catch (error) {
    out.length = start;
    throw error;
  }
}

/** The header of an array or a bulk string. */
export function writeCount(out: ByteBuffer, sign: '*' | '$', count: number): void {
  out.appendByte(sign.charCodeAt(0));
  out.appendDecimal(count);
  endLine(out);
}

function endLine(out: ByteBuffer): void {
  out.appendByte(CR);
  out.appendByte(LF);
}

function isShortAscii(text: string): boolean {
  if (text.length > SHORT_TEXT_CHARS) return false;
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return false;
  return true;
}
