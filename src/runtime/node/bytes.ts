// Every array made here is a Buffer, so hot code meets only one kind of array and Node's routines apply at once.
import { constants } from 'node:buffer';

/** The most characters that a string can have. */
export const MAX_STRING_LENGTH: number = constants.MAX_STRING_LENGTH;

/** The same memory as a Buffer. Only code that is written for Node may use this. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return bytes instanceof Buffer ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function zeroBytes(size: number): Uint8Array {
  return Buffer.alloc(size);
}

/** Uninitialized bytes that share their ArrayBuffer with no others. */
export function allocateBytes(size: number): Uint8Array {
  return Buffer.allocUnsafeSlow(size);
}

/** Uninitialized bytes, made quickly. A few of them may be cut from a larger pool, which they keep alive. */
export function pooledBytes(size: number): Uint8Array {
  return Buffer.allocUnsafe(size);
}

/** The bytes of some memory from an offset on, without a copy. */
export function bytesAt(memory: ArrayBuffer, offset: number): Uint8Array {
  return Buffer.from(memory, offset);
}

/** Use this instead of `slice()`, which does not copy a Buffer. */
export function copyBytes(bytes: Uint8Array | readonly number[]): Uint8Array {
  return Buffer.from(bytes);
}

export function concatBytes(pieces: readonly Uint8Array[]): Uint8Array {
  return Buffer.concat(pieces);
}

/** Whether `length` bytes from `start` equal those of another array from `at`. */
export function equalRanges(bytes: Uint8Array, start: number, other: Uint8Array, at: number, length: number): boolean {
  return asBuffer(bytes).compare(other, at, at + length, start, start + length) === 0;
}

/** Makes a byte of each character. */
export function encodeLatin1(text: string): Uint8Array {
  return Buffer.from(text, 'latin1');
}

/** Makes a character of each byte. An `end` past the last byte stops there. */
export function decodeLatin1(bytes: Uint8Array, start = 0, end = bytes.length): string {
  return asBuffer(bytes).toString('latin1', start, end);
}

/** Writes a byte for each character, all of which must fit, and returns their count. */
export function writeLatin1(bytes: Uint8Array, text: string, at: number): number {
  return asBuffer(bytes).write(text, at, 'latin1');
}

export function encodeUtf8(text: string): Uint8Array {
  return Buffer.from(text);
}

/** Malformed bytes become U+FFFD, and a byte order mark is kept. */
export function decodeUtf8(bytes: Uint8Array, start = 0, end = bytes.length): string {
  return asBuffer(bytes).toString('utf8', start, end);
}

export function utf8Length(text: string): number {
  return Buffer.byteLength(text);
}

export function toHex(bytes: Uint8Array): string {
  return asBuffer(bytes).toString('hex');
}
