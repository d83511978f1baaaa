import { distanceMeters } from '../../../commands/geo/sphere.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { parsePoint } from '../index/point.ts';
import { lowerCase, upperCase } from '../text/folding.ts';
import { dayOfYear, formatTime, parseTime } from './calendar.ts';
import { expectNumber, toNumber, toText, type Value } from './value.ts';

/** Bounds what one call can make, since calls can be nested. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024;
const MAX_SPLIT_PARTS = 1024;

export interface Builtin {
  readonly minArguments: number;
  readonly maxArguments: number;
  call(values: readonly Value[]): Value;
}

function builtin(minArguments: number, maxArguments: number, call: Builtin['call']): Builtin {
  return { minArguments, maxArguments, call };
}

function ofNumber(apply: (value: number) => number): Builtin {
  return builtin(1, 1, ([value]) => apply(toNumber(value) ?? NaN));
}

function dateOf(value: Value): Date | undefined {
  const date = new Date(Math.floor(toNumber(value) ?? NaN) * 1000);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

function ofDate(apply: (date: Date) => number): Builtin {
  return builtin(1, 1, ([value]) => {
    const date = dateOf(value);
    return date ? apply(date) : null;
  });
}

function roundedTo(seconds: number): Builtin {
  return ofDate((date) => Math.floor(date.getTime() / 1000 / seconds) * seconds);
}

function expectText(value: Value): string {
  if (typeof value === 'string') return value;
  throw new CommandError('Invalid type for an argument of a function: it must be a string');
}

function substring([value, from, count]: readonly Value[]): string {
  const text = expectText(value);
  const [offset, length] = [Math.trunc(expectNumber(from)), Math.trunc(expectNumber(count))];
  const start = offset < 0 ? Math.max(0, text.length + offset) : offset;
  // A negative length counts from the end, and -1 takes all.
  return text.slice(start, length < 0 ? Math.max(0, text.length + length + 1) : start + length);
}

function occurrences([value, wanted]: readonly Value[]): number {
  const [text, part] = [expectText(value), expectText(wanted)];
  if (part === '') return text.length + 1;
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}

function format([template, ...values]: readonly Value[]): string {
  const texts = [expectText(template), ...values.map(toText)];
  if (texts.reduce((bytes, { length }) => bytes + length, 0) > MAX_TEXT_BYTES)
    throw new CommandError(`format() may make at most ${MAX_TEXT_BYTES} bytes`);
  let used = 0;
  return texts[0].replace(/%(.?)/gs, (_, letter) => {
    if (letter === '%') return '%';
    if (letter !== 's') throw new CommandError('Unknown format specifier passed');
    if (++used === texts.length) throw new CommandError('Not enough arguments for format');
    return texts[used];
  });
}

function split([value, separators = ',', padding = ' ']: readonly Value[]): string[] {
  const [text, cuts, strips] = [value, separators, padding].map(expectText);
  const parts: string[] = [];
  for (let at = 0; at < text.length; at++) {
    let start = at;
    while (at < text.length && !cuts.includes(text[at])) at++;
    let end = at;
    while (start < end && strips.includes(text[start])) start++;
    while (end > start && strips.includes(text[end - 1])) end--;
    if (end > start && parts.push(text.slice(start, end)) > MAX_SPLIT_PARTS)
      throw new CommandError(`split() may make at most ${MAX_SPLIT_PARTS} parts`);
  }
  return parts;
}

/** Each of its two places is one text or two numbers. */
function geoDistance(values: readonly Value[]): number {
  const numbers = values.flatMap((value) => {
    const point = typeof value === 'string' ? parsePoint(value) : undefined;
    return point ? [point.longitude, point.latitude] : (toNumber(value) ?? NaN);
  });
  return numbers.length === 4
    ? Math.round(distanceMeters(numbers[0], numbers[1], numbers[2], numbers[3]) * 100) / 100
    : NaN;
}

/** The functions that need all of their arguments. `exists` and `case` do not, and belong to the compiler. */
export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    abs: ofNumber(Math.abs),
    ceil: ofNumber(Math.ceil),
    floor: ofNumber(Math.floor),
    exp: ofNumber(Math.exp),
    log: ofNumber(Math.log),
    log2: ofNumber(Math.log2),
    sqrt: ofNumber(Math.sqrt),
    upper: builtin(1, 1, ([value]) => (typeof value === 'string' ? upperCase(value) : null)),
    lower: builtin(1, 1, ([value]) => (typeof value === 'string' ? lowerCase(value) : null)),
    strlen: builtin(1, 1, ([value]) => expectText(value).length),
    startswith: builtin(2, 2, ([value, start]) => Number(expectText(value).startsWith(expectText(start)))),
    contains: builtin(2, 2, occurrences),
    substr: builtin(3, 3, substring),
    format: builtin(1, Infinity, format),
    split: builtin(1, 3, split),
    to_number: builtin(1, 1, ([value]) => expectNumber(value)),
    to_str: builtin(1, 1, ([value]) => toText(value)),
    timefmt: builtin(1, 2, ([value, pattern = '%FT%TZ']) => {
      const date = dateOf(value);
      return date ? formatTime(date, expectText(pattern)) : null;
    }),
    parsetime: builtin(2, 2, ([text, pattern]) => parseTime(expectText(text), expectText(pattern))),
    minute: roundedTo(60),
    hour: roundedTo(3600),
    day: roundedTo(86_400),
    month: ofDate((date) => new Date(date.setUTCDate(1)).setUTCHours(0, 0, 0) / 1000),
    year: ofDate((date) => date.getUTCFullYear()),
    monthofyear: ofDate((date) => date.getUTCMonth()),
    dayofmonth: ofDate((date) => date.getUTCDate()),
    dayofweek: ofDate((date) => date.getUTCDay()),
    dayofyear: ofDate(dayOfYear),
    geodistance: builtin(2, 4, geoDistance),
  }),
);
