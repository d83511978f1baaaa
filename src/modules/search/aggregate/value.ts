import { formatNumber } from '../../../lua/number-text.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { parseDouble } from '../../../protocol/double.ts';
import { Slice } from '../../../protocol/slice.ts';
import { shown } from '../arg-reader.ts';

/** What a row or an expression holds. A string is bytes, and undefined is a field that the document lacks. */
export type Value = number | string | null | undefined | readonly Value[];

/** A value as a reply shows it. */
export type Printed = string | null | readonly Printed[];

const DIGITS = 12;

export function parseNumber(text: string): number | undefined {
  return parseDouble(Slice.of(text));
}

export function toNumber(value: Value): number | undefined {
  return typeof value === 'number' ? value : typeof value === 'string' ? parseNumber(value) : undefined;
}

export function expectNumber(value: Value): number {
  const number = toNumber(value);
  if (number !== undefined) return number;
  throw new CommandError(`Could not convert value '${shown(toText(value))}' to a number`);
}

export function toText(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'number') return value ? value.map(toText).join(',') : '(null)';
  if (Number.isSafeInteger(value)) return String(value);
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? String(BigInt(value)) : formatNumber(value, DIGITS);
}

export function print(value: Value): Printed {
  if (value === null || value === undefined) return null;
  return typeof value === 'object' ? value.map(print) : toText(value);
}

export function isTruthy(value: Value): boolean {
  return typeof value === 'number' ? value !== 0 : (value?.length ?? 0) > 0;
}

export function isAbsent(value: Value): value is null | undefined {
  return value === null || value === undefined;
}

/** A string counts as a number beside one, if it spells one. NaN is neither less nor greater than anything. */
export function compare(a: Value, b: Value): number {
  if (isAbsent(a) || isAbsent(b)) return Number(isAbsent(b)) - Number(isAbsent(a));
  if (typeof a === 'object' || typeof b === 'object') return compareLists([a].flat(), [b].flat());
  const isMixed = typeof a !== typeof b;
  const [left, right] = isMixed ? [toNumber(a), toNumber(b)] : [a, b];
  if (left === undefined || right === undefined) return compare(toText(a), toText(b));
  return left < right ? -1 : left > right ? 1 : 0;
}

function compareLists(a: readonly Value[], b: readonly Value[]): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = compare(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** The order of SORTBY, in which what is missing comes last in both directions. `direction` is 1 or -1. */
export function compareForSort(a: Value, b: Value, direction: number): number {
  if (typeof a === 'number' && typeof b === 'number') return a < b ? -direction : a > b ? direction : 0;
  return compare(a, b) * (isAbsent(a) || isAbsent(b) ? -1 : direction);
}

/** A text that only equal values share. */
export function identityOf(value: Value): string {
  if (typeof value === 'string') return `${value.length}:${value}`;
  if (typeof value === 'number') return `${value};`;
  return value ? `[${value.map(identityOf).join('')}]` : '-';
}

/** About what it takes of the heap. */
export function heapBytesOf(value: Value): number {
  if (typeof value === 'string') return 32 + value.length;
  return typeof value === 'object' && value ? value.reduce((bytes: number, each) => bytes + heapBytesOf(each), 48) : 16;
}
