// The page holds keys and values as latin1, one character a byte. These turn them into what people read and type.
import { decodeLatin1, encodeLatin1, fromByteString, toByteString, toHex } from '../protocol/bytes.ts';
import { resolveEscapes } from '../protocol/words.ts';
import { durationText } from '../remote/analysis/wording.ts';
import { nameText } from '../remote/name-text.ts';
import { Refusal } from '../remote/plain-reply.ts';

/** How bytes are written in a field. */
export type Notation = 'text' | 'escaped' | 'hex';

/** What cannot be seen, and the carriage return, which a text field would turn into a line feed. */
const NOT_PLAIN = /[^\P{C}\n\t]|[\p{Zl}\p{Zp}]/u;

/** One line, in which whatever is invisible or not UTF-8 is escaped. */
export function shown(bytes: string, maxBytes = 300): string {
  return bytes === '' ? '""' : nameText(encodeLatin1(bytes.slice(0, maxBytes + 1)), maxBytes);
}

/** Whether bytes can be shown and edited as text, and come back the same. */
export function isPlainText(bytes: string): boolean {
  const text = fromByteString(bytes);
  return !NOT_PLAIN.test(text) && toByteString(text) === bytes;
}

export function toNotation(bytes: string, notation: Notation): string {
  if (notation === 'text') return fromByteString(bytes);
  if (notation === 'escaped') return nameText(encodeLatin1(bytes), bytes.length);
  return toHex(encodeLatin1(bytes)).replace(/..(?!$)/g, '$& ');
}

/** Undefined for hexadecimal that is not whole bytes. */
export function fromNotation(text: string, notation: Notation): string | undefined {
  if (notation === 'text') return toByteString(text);
  if (notation === 'escaped') return resolveEscapes(toByteString(text));
  const digits = text.replace(/\s/g, '');
  if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits)) return undefined;
  return decodeLatin1(Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)));
}

/** What a search box means: a glob if it has a wildcard, and otherwise anything that contains it. */
export function searchPattern(search: string): string {
  const bytes = toByteString(search);
  return /[*?]/.test(bytes) ? bytes : `*${escapeGlob(bytes)}*`;
}

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]]/g, '\\$&');
}

export function problemText(error: Error): string {
  return error instanceof Refusal ? fromByteString(error.message) : error.message;
}

export function spanText(spanMs: number): string {
  return spanMs < 1000 ? `${spanMs} ms` : durationText(Math.round(spanMs / 1000));
}

export function microsecondsText(microseconds: number): string {
  if (microseconds < 1000) return `${microseconds} µs`;
  return microseconds < 1e6 ? `${(microseconds / 1000).toFixed(1)} ms` : `${(microseconds / 1e6).toFixed(2)} s`;
}

export function compactText(value: number): string {
  return value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
}

/** In the reader's time zone. */
export function clockText(timeMs: number): string {
  return new Date(timeMs).toLocaleTimeString('en-GB');
}

/** In the reader's time zone. Empty for a time that no date can hold. */
export function dateText(timeMs: number): string {
  const date = new Date(timeMs);
  return Number.isNaN(date.getTime()) ? '' : date.toLocaleString('sv-SE');
}
