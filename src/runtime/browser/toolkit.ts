// The routines of `../node/toolkit.ts`, which describes them. The types say Buffer where a page gets a Uint8Array.
import { hexToBytes } from '@noble/hashes/utils.js';
import type * as node from '../node/toolkit.ts';
import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8, toHex } from './bytes.ts';
import { sha1 } from './hashes.ts';
import { runSoon } from './timers.ts';

const MAX_SPELLED_CHARS = 60;

export const randomUUID: typeof node.randomUUID = () => crypto.randomUUID();

export function randomName(byteCount: number): string {
  const base64 = toBase64(crypto.getRandomValues(new Uint8Array(byteCount)));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

export function hashText(text: string): string {
  return toHex(sha1(encodeUtf8(text)));
}

export function sleep(durationMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timeout);
      reject(signal?.reason);
    };
    const timeout = setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    }, durationMs);
    signal?.addEventListener('abort', abort, { once: true });
  });
}

export function nextTurn(): Promise<void> {
  return new Promise((resolve) => runSoon(resolve));
}

export function spell(value: unknown): string {
  return typeof value === 'string' ? `'${value.slice(0, MAX_SPELLED_CHARS)}'` : asText(value);
}

export function asText(value: unknown): string {
  // `String` throws for an object without a prototype.
  return Object(value) === value ? Object.prototype.toString.call(value) : String(value);
}

export function warn(message: string): void {
  console.warn(`RespiteToolkitWarning: ${message}`);
}

export function isBuffer(value: unknown): boolean {
  return value instanceof Uint8Array;
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(decodeLatin1(bytes));
}

export const fromBase64 = ((base64) => encodeLatin1(atob(base64))) as typeof node.fromBase64;

export const textOrBytes = ((hex) => {
  const bytes = hexToBytes(hex);
  const text = decodeUtf8(bytes);
  return toHex(encodeUtf8(text)) === hex ? text : bytes;
}) as typeof node.textOrBytes;
