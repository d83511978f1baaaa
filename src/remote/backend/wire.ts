// How the page and the UI's server talk. A call is a POST of JSON to `api/<method>`, and its answer is a line of JSON
// for each event, and then one for the result or the error.
import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';

export type WireMessage = { readonly event: unknown } | { readonly result: unknown } | { readonly error: string };

/** What JSON has no form for, as text under one of these names. */
type Boxed = { $bytes?: string; $bigint?: string; $number?: string };

export function encodeMessage(message: WireMessage): string {
  return `${JSON.stringify(boxed(message))}\n`;
}

/** A replacer would not do: it is called after a Buffer's own `toJSON` has made an array of every byte. */
function boxed(value: unknown): unknown {
  if (typeof value === 'bigint') return { $bigint: String(value) };
  if (typeof value === 'number' && !Number.isFinite(value)) return { $number: String(value) };
  if (typeof value !== 'object' || value === null) return value;
  if (ArrayBuffer.isView(value)) return { $bytes: decodeLatin1(value as Uint8Array) };
  if (Array.isArray(value)) return value.map(boxed);
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, boxed(each)]));
}

export function decodeMessage(line: string): WireMessage {
  return JSON.parse(line, (_, value: Boxed | null) => {
    if (value?.$bytes !== undefined) return encodeLatin1(value.$bytes);
    if (value?.$bigint !== undefined) return BigInt(value.$bigint);
    return value?.$number === undefined ? value : Number(value.$number);
  });
}
