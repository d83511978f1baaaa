// The routines of `../node/bytes.ts`, which describes them, from the web's standard globals.
import { bytesToHex } from '@noble/hashes/utils.js';

/** V8's limit, which is the lowest among browsers. */
export const MAX_STRING_LENGTH: number = 2 ** 29 - 24;

/** How many arguments one call may be given without risk to the stack. */
const CHARS_PER_CALL = 8192;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function zeroBytes(size: number): Uint8Array {
  return new Uint8Array(size);
}

export { bytesToHex as toHex, zeroBytes as allocateBytes, zeroBytes as pooledBytes };

export function bytesAt(memory: ArrayBuffer, offset: number): Uint8Array {
  return new Uint8Array(memory, offset);
}

export function copyBytes(bytes: Uint8Array | readonly number[]): Uint8Array {
  return new Uint8Array(bytes);
}

export function concatBytes(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

export function equalRanges(bytes: Uint8Array, start: number, other: Uint8Array, at: number, length: number): boolean {
  for (let i = 0; i < length; i++) if (bytes[start + i] !== other[at + i]) return false;
  return true;
}

export function encodeLatin1(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  writeLatin1(bytes, text, 0);
  return bytes;
}

/** TextDecoder is no use here: what it calls latin1 is Windows-1252. */
export function decodeLatin1(bytes: Uint8Array, start = 0, end = bytes.length): string {
  const range = bytes.subarray(start, end);
  let text = '';
  for (let at = 0; at < range.length; at += CHARS_PER_CALL)
    text += Reflect.apply(String.fromCharCode, undefined, range.subarray(at, at + CHARS_PER_CALL));
  return text;
}

export function writeLatin1(bytes: Uint8Array, text: string, at: number): number {
  for (let i = 0; i < text.length; i++) bytes[at + i] = text.charCodeAt(i);
  return text.length;
}

export function encodeUtf8(text: string): Uint8Array {
  return encoder.encode(text);
}

export function decodeUtf8(bytes: Uint8Array, start = 0, end = bytes.length): string {
  return decoder.decode(bytes.subarray(start, end));
}

export function utf8Length(text: string): number {
  return encoder.encode(text).length;
}
