import { CommandError } from '../../../protocol/command-error.ts';

// C's strftime and strptime, in UTC and English.

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAY_MS = 86_400_000;
const MAX_FORMAT_BYTES = 1024;
const SHORTHANDS: Record<string, string> = {
  ...{ F: '%Y-%m-%d', T: '%H:%M:%S', X: '%H:%M:%S', D: '%m/%d/%y', x: '%m/%d/%y', R: '%H:%M', r: '%I:%M:%S %p' },
  ...{ c: '%a %b %e %H:%M:%S %Y', h: '%b', n: '\n', t: '\t' },
};

/** From 0. */
export function dayOfYear(date: Date): number {
  return Math.floor((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS);
}

const padded = (value: number, width = 2, filler = '0'): string => String(value).padStart(width, filler);
const weekOf = (date: Date, firstDay: number): number =>
  Math.floor((dayOfYear(date) + 7 - ((date.getUTCDay() + 7 - firstDay) % 7)) / 7);
/** ISO weeks belong to the year of their Thursday. */
const thursdayOf = (date: Date): Date => new Date(date.getTime() + (4 - (date.getUTCDay() || 7)) * DAY_MS);

const WRITERS: Record<string, (date: Date) => string | number> = {
  Y: (date) => date.getUTCFullYear(),
  y: (date) => padded(date.getUTCFullYear() % 100),
  C: (date) => padded(Math.floor(date.getUTCFullYear() / 100)),
  G: (date) => thursdayOf(date).getUTCFullYear(),
  m: (date) => padded(date.getUTCMonth() + 1),
  B: (date) => MONTHS[date.getUTCMonth()],
  b: (date) => MONTHS[date.getUTCMonth()].slice(0, 3),
  U: (date) => padded(weekOf(date, 0)),
  W: (date) => padded(weekOf(date, 1)),
  V: (date) => padded(Math.floor(dayOfYear(thursdayOf(date)) / 7) + 1),
  j: (date) => padded(dayOfYear(date) + 1, 3),
  d: (date) => padded(date.getUTCDate()),
  e: (date) => padded(date.getUTCDate(), 2, ' '),
  A: (date) => DAYS[date.getUTCDay()],
  a: (date) => DAYS[date.getUTCDay()].slice(0, 3),
  w: (date) => date.getUTCDay(),
  u: (date) => date.getUTCDay() || 7,
  H: (date) => padded(date.getUTCHours()),
  I: (date) => padded(date.getUTCHours() % 12 || 12),
  p: (date) => (date.getUTCHours() < 12 ? 'AM' : 'PM'),
  M: (date) => padded(date.getUTCMinutes()),
  S: (date) => padded(date.getUTCSeconds()),
  s: (date) => Math.floor(date.getTime() / 1000),
  z: () => '+0000',
  Z: () => 'GMT',
  '%': () => '%',
};

function expanded(format: string): string {
  if (format.length > MAX_FORMAT_BYTES)
    throw new CommandError(`A time's format may have at most ${MAX_FORMAT_BYTES} bytes`);
  return format.replace(/%(.)/g, (whole, letter) => SHORTHANDS[letter] ?? whole);
}

export function formatTime(date: Date, format: string): string {
  return expanded(format).replace(/%(.)/g, (whole, letter) => String(WRITERS[letter]?.(date) ?? whole));
}

const TWO_DIGITS = /^ *\d{1,2}/;
const NAME = /^[a-z]+/i;
const READERS: Record<string, RegExp> = {
  ...{ y: TWO_DIGITS, m: TWO_DIGITS, d: TWO_DIGITS, e: TWO_DIGITS, H: TWO_DIGITS, I: TWO_DIGITS, M: TWO_DIGITS },
  ...{ S: TWO_DIGITS, Y: /^ *\d{1,4}/, j: /^\d{1,3}/, s: /^\d+/, B: NAME, b: NAME, A: NAME, a: NAME, Z: NAME },
  ...{ p: /^[ap]m/i, z: /^(Z|[-+]\d\d(:?\d\d)?)/, '%': /^%/ },
};

/** In Unix seconds, or null if the text does not fit the format. */
export function parseTime(text: string, format: string): number | null {
  const parts: Record<string, string | undefined> = {};
  let rest = text;
  for (const [whole, letter] of expanded(format).matchAll(/%(.)|./gs)) {
    const pattern = letter ? READERS[letter] : /\s/.test(whole) ? /^\s*/ : undefined;
    const found = pattern ? pattern.exec(rest)?.[0] : rest.startsWith(whole) ? whole : undefined;
    if (found === undefined) return null;
    if (letter) parts[letter] = found;
    rest = rest.slice(found.length);
  }
  return parts.s ? Number(parts.s) : secondsOf(parts);
}

function secondsOf({
  Y,
  y,
  m,
  B,
  b = B,
  e,
  d = e,
  j,
  H,
  I,
  p,
  M = '0',
  S = '0',
  z = '',
}: Record<string, string | undefined>): number | null {
  const year = Number(Y ?? (y === undefined ? 1900 : Number(y) + (Number(y) < 69 ? 2000 : 1900)));
  const month = b ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(b.toLowerCase())) : Number(m ?? 1) - 1;
  const hour = I ? (Number(I) % 12) + (p?.toUpperCase() === 'PM' ? 12 : 0) : Number(H ?? 0);
  const day = Number(d ?? j ?? 1);
  if (month < 0 || month > 11 || day < 1 || (d && day > 31) || hour > 23 || Number(M) > 59 || Number(S) > 61)
    return null;
  const [, sign = '+', hours = 0, minutes = 0] = /([-+])(\d\d):?(\d\d)?/.exec(z) ?? [];
  const offsetMinutes = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  return (
    new Date(0).setUTCFullYear(year, month, day) / 1000 + hour * 3600 + (Number(M) - offsetMinutes) * 60 + Number(S)
  );
}
