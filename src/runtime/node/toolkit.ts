// What the toolkit needs of its runtime. Unlike the server, it works with text, and gives its callers Buffers.
import { isUtf8 } from 'node:buffer';
import { createHash, randomBytes } from 'node:crypto';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { format, inspect } from 'node:util';

export { randomUUID } from 'node:crypto';

/** So many random bytes, in base64url. */
export function randomName(byteCount: number): string {
  return randomBytes(byteCount).toString('base64url');
}

/** The SHA-1 of the text as UTF-8, in hexadecimal. */
export function hashText(text: string): string {
  return createHash('sha1').update(text).digest('hex');
}

/** Rejects as soon as the signal aborts. */
export function sleep(durationMs: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(durationMs, undefined, { signal });
}

export function nextTurn(): Promise<void> {
  return setImmediate();
}

/** A value in brief, as source code would spell it. */
export function spell(value: unknown): string {
  return inspect(value, { depth: 0, maxStringLength: 60 });
}

/** A string as it is, and anything else in brief. */
export function asText(value: unknown): string {
  return format('%s', value);
}

export function warn(message: string): void {
  process.emitWarning(message, 'RespiteToolkitWarning');
}

export function isBuffer(value: unknown): boolean {
  return Buffer.isBuffer(value);
}

export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('base64');
}

export function fromBase64(base64: string): Buffer {
  return Buffer.from(base64, 'base64');
}

/** The text that some bytes in hexadecimal spell, or the bytes if they are not UTF-8. */
export function textOrBytes(hex: string): string | Buffer {
  const bytes = Buffer.from(hex, 'hex');
  return isUtf8(bytes) ? String(bytes) : bytes;
}
