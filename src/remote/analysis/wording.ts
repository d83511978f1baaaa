// What the table and the page say, so that both say the same.
import type { BigKey } from './big-keys.ts';
import type { Period } from './expiry-times.ts';
import type { Usage } from './prefixes.ts';
import type { Report } from './report.ts';

export type UsageRow = Usage & { readonly label: string };

const BYTE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB', 'PB'];

export function numberText(value: number): string {
  return value.toLocaleString('en-US');
}

export function countText(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function bytesText(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}

export function shareText(part: number, whole: number): string {
  return `${((100 * part) / Math.max(1, whole)).toFixed(1)}%`;
}

/** The two largest units: "1h 30m". */
export function durationText(seconds: number): string {
  const amounts = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const first = amounts.findIndex((amount) => amount > 0);
  const parts = amounts.flatMap((amount, at) => (amount > 0 && at <= first + 1 ? [`${amount}${'dhms'[at]}`] : []));
  return parts.join(' ') || '0s';
}

export function periodText({ fromSeconds, toSeconds }: Period): string {
  return `${durationText(fromSeconds)} – ${durationText(toSeconds)}`;
}

/** The time that lies so many seconds after the data was taken. */
export function timeAfter(report: Report, seconds: number): string {
  return new Date(Date.parse(report.takenAt) + seconds * 1000).toISOString();
}

export function timeText(isoTime: string): string {
  return `${isoTime.slice(0, 10)} ${isoTime.slice(11, 19)} UTC`;
}

export function lengthText({ type, length }: BigKey): string {
  if (length === null) return '';
  return type === 'string' ? bytesText(length) : countText(length, 'element');
}

export function memoryNote({ memory }: Report): string {
  return memory === 'measured' ? 'as MEMORY USAGE gives it' : 'estimated for Redis 7.4';
}

export function bigKeysNote(
  { bigKeys: { thresholds, count, largest } }: Report,
  advice = '; --top lists more',
): string {
  const rule = `over ${bytesText(thresholds.stringBytes)} as a string, or ${countText(thresholds.elements, 'element')} as a collection`;
  const cut = count > largest.length ? ` The largest ${numberText(largest.length)} are listed${advice}.` : '';
  return `${count === 0 ? 'No key is' : `${countText(count, 'key')} ${count === 1 ? 'is' : 'are'}`} ${rule}.${cut}`;
}

export function prefixesNote({ prefixes: { maxErrorBytes } }: Report): string {
  if (maxErrorBytes === 0) return '';
  return `There are too many prefixes to follow each: a figure may be up to ${bytesText(maxErrorBytes)} short.`;
}

export function expiryNote({ keys, expiry }: Report): string {
  if (expiry.keys === 0) return 'No key has an expiry time.';
  const overdue = expiry.overdue > 0 ? ` Already past it: ${numberText(expiry.overdue)}.` : '';
  const calm = expiry.avalanches.length === 0 ? ' No avalanche is coming.' : '';
  return `Keys with an expiry time: ${numberText(expiry.keys)} (${shareText(expiry.keys, keys)}).${overdue}${calm}`;
}

export function avalancheText(report: Report, { fromSeconds, toSeconds, keys }: Period): string {
  const size = `${countText(keys, 'key')} (${shareText(keys, report.keys)} of all)`;
  const when = `after ${durationText(fromSeconds)}, at ${timeText(timeAfter(report, fromSeconds))}`;
  return `${size} expire within ${durationText(toSeconds - fromSeconds)} of each other, ${when}.`;
}

export const AVALANCHE_ADVICE = 'Adding a random amount to each TTL spreads the misses out.';

export function typeRows({ types }: Report): UsageRow[] {
  return types.map((usage) => ({ ...usage, label: usage.type }));
}

export function databaseRows({ databases }: Report): UsageRow[] {
  return databases.map((usage) => ({ ...usage, label: `db${usage.db}` }));
}

export function nodeRows({ nodes }: Report): UsageRow[] {
  return nodes.map((usage) => ({ ...usage, label: usage.node }));
}

export function prefixRows({ prefixes: { largest, others } }: Report): UsageRow[] {
  const rows = largest.map((usage) => ({ ...usage, label: usage.prefix || '(no prefix)' }));
  return others.keys > 0 ? [...rows, { ...others, label: '(all others)' }] : rows;
}
