import type { Value } from './values.ts';

const C_NUMBER =
  /([+-]?)(?:0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?|((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)|(inf(?:inity)?)|nan(?:\(\w*\))?)/iy;
const SHORT_INTEGER_CHARS = 15;
const LUA_PRECISION = 14;

export function isSpace(code: number): boolean {
  return code === 0x20 || (code >= 0x09 && code <= 0x0d);
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

/** Reads the number that starts at an offset, in the syntax of C's strtod. */
export function scanNumber(text: string, start: number): { value: number; end: number } | undefined {
  let end = start;
  let integer = 0;
  for (; end < text.length && isDigit(text.charCodeAt(end)); end++)
    integer = integer * 10 + (text.charCodeAt(end) - 0x30);
  const isWhole = end === text.length || !'.eExX'.includes(text[end]);
  if (isWhole && end > start && end - start <= SHORT_INTEGER_CHARS) return { value: integer, end };
  C_NUMBER.lastIndex = start;
  const match = C_NUMBER.exec(text);
  if (!match) return undefined;
  const [whole, sign, hexDigits, hexFraction = '', hexExponent = '0', decimal, infinity] = match;
  let size = infinity ? Number.POSITIVE_INFINITY : Number(decimal);
  if (hexDigits !== undefined) {
    size = Number(`0x${hexDigits}${hexFraction}`);
    if (size !== 0) size *= 2 ** (Number(hexExponent) - 4 * hexFraction.length);
  }
  return { value: sign === '-' ? -size : size, end: start + whole.length };
}

/** The number that a whole string spells. As in C, a zero byte ends the string. */
export function parseNumber(text: string): number | undefined {
  let at = 0;
  while (at < text.length && isSpace(text.charCodeAt(at))) at++;
  const scanned = scanNumber(text, at);
  if (!scanned) return undefined;
  for (at = scanned.end; at < text.length && isSpace(text.charCodeAt(at)); ) at++;
  return at === text.length || text.charCodeAt(at) === 0 ? scanned.value : undefined;
}

/** Lua's coercion to a number. */
export function toNumber(value: Value): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? parseNumber(value) : undefined;
}

/** Lua's coercion to a string. */
export function toText(value: Value): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? formatNumber(value) : undefined;
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** C's `%.14g`, or another precision. */
export function formatNumber(value: number, precision = LUA_PRECISION): string {
  const size = Math.abs(value);
  if (value === 0) return isNegative(value) ? '-0' : '0';
  if (size >= 1e-4 && size < 1e14) {
    const shortest = String(value);
    if (shortest.length <= precision) return shortest;
    // Only a number that ends in 5 can lie halfway, where C and JavaScript round differently.
    const rounded = shortest.endsWith('5') ? Number.NaN : Number(value.toPrecision(precision));
    if (Math.abs(rounded) < 10 ** precision) return String(rounded);
  }
  const digits = Number.isFinite(size) ? formatGeneral(size, precision, false) : formatNonFinite(size);
  return isNegative(value) ? `-${digits}` : digits;
}

export function formatNonFinite(size: number): string {
  return Number.isNaN(size) ? 'nan' : 'inf';
}

/** Whether a number can lie exactly halfway at this many decimals, where C rounds to even and JavaScript up. */
function mayTie(size: number, decimals: number): boolean {
  return (size * 2 ** (decimals + 1)) % 2 === 1;
}

/** C's `%f` of a finite number that is not negative. */
export function formatFixed(size: number, decimals: number): string {
  if (size >= 1e21) return `${BigInt(size)}${decimals > 0 ? '.' : ''}${'0'.repeat(decimals)}`;
  if (mayTie(size, decimals)) {
    const truncated = size.toFixed(decimals + 1).replace(/\.?5$/, '');
    if (/[02468]$/.test(truncated)) return truncated;
  }
  return size.toFixed(decimals);
}

/** C's `%e` of a finite number that is not negative. */
export function formatExponential(size: number, decimals: number): string {
  let [digits, exponent] = size.toExponential(decimals).split('e');
  if (mayTie(size, decimals - Number(exponent))) {
    const tie = /^(.*[02468])\.?50*e/.exec(size.toExponential(100));
    if (tie?.[1].length === digits.length) digits = tie[1];
  }
  return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`;
}

/** C's `%g` of a finite number that is not negative. */
export function formatGeneral(size: number, precision: number, keepZeros: boolean): string {
  const scientific = formatExponential(size, precision - 1);
  const exponent = Number(scientific.slice(scientific.indexOf('e') + 1));
  const plain = exponent >= -4 && exponent < precision;
  const text = plain ? formatFixed(size, Math.min(precision - 1 - exponent, 99)) : scientific;
  return keepZeros || !text.includes('.') ? text : text.replace(/\.?0*(e.*)?$/, '$1');
}

/** C's cast to a 64-bit integer, which saturates. */
export function toLong(value: number): bigint {
  if (Number.isNaN(value)) return 0n;
  if (value >= 2 ** 63) return 2n ** 63n - 1n;
  return BigInt(Math.trunc(Math.max(value, -(2 ** 63))));
}

/** The 64 bits of a number taken as unsigned, or in two's complement if it is negative. */
export function toUnsignedLong(value: number): bigint {
  if (value >= 2 ** 64) return 2n ** 64n - 1n;
  return value >= 0 ? BigInt(Math.trunc(value)) : BigInt.asUintN(64, toLong(value));
}
