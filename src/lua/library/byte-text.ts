import { decodeLatin1 } from '../../protocol/bytes.ts';
import type { LuaState } from '../runtime/state.ts';

/** Node keeps the text of a longer run of bytes outside the heap, where it would escape the limit on memory. */
const MAX_DECODED_BYTES = 2 ** 19;
/** Up to this length, a string is made faster from its codes than by a call into Node. */
const MAX_SPELT_BYTES = 24;
/** Bytes between these sizes are decoded once and then cut up, which is cheaper than decoding each string. */
const MIN_SHARED_BYTES = 64;
const MAX_SHARED_BYTES = 16 * 1024;

/** Scratch space for the codes of a string, by its length. */
const CODES = Array.from({ length: MAX_SPELT_BYTES + 1 }, (_, length) => Array.from({ length }, () => 0));

/** A Lua string with a copy of some bytes. */
export function textOfBytes(state: LuaState, bytes: Uint8Array, start = 0, end = bytes.length): string {
  state.chargeString(end - start);
  if (end - start > MAX_SPELT_BYTES) return decode(bytes, start, end);
  const codes = CODES[end - start];
  for (let i = 0; i < codes.length; i++) codes[i] = bytes[start + i];
  return String.fromCharCode.apply(undefined, codes);
}

/** The text of some bytes that hold several strings, if those are best cut from it. */
export function sharedText(state: LuaState, bytes: Uint8Array, start: number, end: number): string | undefined {
  return end - start >= MIN_SHARED_BYTES && end - start <= MAX_SHARED_BYTES
    ? textOfBytes(state, bytes, start, end)
    : undefined;
}

function decode(bytes: Uint8Array, start: number, end: number): string {
  if (end - start <= MAX_DECODED_BYTES) return decodeLatin1(bytes, start, end);
  const pieces: string[] = [];
  for (let at = start; at < end; at += MAX_DECODED_BYTES) {
    pieces.push(decodeLatin1(bytes, at, Math.min(at + MAX_DECODED_BYTES, end)));
  }
  return pieces.join('');
}
