import { ArgumentFault, LibraryFault } from '../errors.ts';
import {
  formatExponential,
  formatFixed,
  formatGeneral,
  formatNonFinite,
  isNegative,
  toLong,
  toUnsignedLong,
} from '../number-text.ts';
import type { LuaState } from '../runtime/state.ts';
import { type Args, cString, intArg, numberArg, stringArg } from './arguments.ts';
import { TextBuilder } from './text-builder.ts';

interface Directive {
  flags: string;
  width: number;
  precision: number | undefined;
  conversion: string;
}

const DIRECTIVE = /([-+ #0]*)(\d{0,2})(?:\.(\d{0,2}))?([\s\S]?)/y;
const MAX_FLAGS = 5;
/** PUC Lua copies a string this long whole, zero bytes and all, unless there is a precision. */
const VERBATIM_STRING_BYTES = 100;

export function format(state: LuaState, args: Args): string {
  const template = stringArg(args, 0);
  const result = new TextBuilder(state);
  let index = 0;
  let from = 0;
  for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', from)) {
    result.add(template.slice(from, at));
    if (template[at + 1] === '%') {
      result.add('%');
      from = at + 2;
      continue;
    }
    if (++index >= args.length) throw new ArgumentFault(index, 'no value');
    DIRECTIVE.lastIndex = at + 1;
    const [whole, flags, width, precision, conversion] = DIRECTIVE.exec(template) as RegExpExecArray;
    from = at + 1 + whole.length;
    if (flags.length > MAX_FLAGS) throw new LibraryFault('invalid format (repeated flags)');
    const directive = {
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      conversion,
    };
    if (conversion === 'q') quote(result, stringArg(args, index));
    else result.add(convert(directive, args, index));
  }
  result.add(template.slice(from));
  return result.finish();
}

function convert(directive: Directive, args: Args, index: number): string {
  const { conversion, precision } = directive;
  switch (conversion) {
    case 's': {
      const text = stringArg(args, index);
      if (precision === undefined && text.length >= VERBATIM_STRING_BYTES) return text;
      return pad(directive, '', cString(text.slice(0, precision)), false);
    }
    case 'c':
      return cString(pad(directive, '', String.fromCharCode(intArg(args, index) & 0xff), false));
    case 'd':
    case 'i': {
      const value = Math.trunc(numberArg(args, index));
      const digits = Number.isSafeInteger(value) ? String(Math.abs(value)) : String(toLong(value)).replace('-', '');
      return pad(directive, sign(directive, value < 0), withPrecision(digits, precision), precision === undefined);
    }
    case 'o':
    case 'u':
    case 'x':
    case 'X':
      return unsigned(directive, toUnsignedLong(numberArg(args, index)));
    case 'e':
    case 'E':
    case 'f':
    case 'g':
    case 'G':
      return float(directive, numberArg(args, index));
    default:
      if (/\d/.test(conversion)) throw new LibraryFault('invalid format (width or precision too long)');
      throw new LibraryFault(`invalid option '%${cString(conversion)}' to 'format'`);
  }
}

function sign({ flags }: Directive, negative: boolean): string {
  if (negative) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function withPrecision(digits: string, precision: number | undefined): string {
  return precision === 0 && digits === '0' ? '' : digits.padStart(precision ?? 0, '0');
}

function pad({ flags, width }: Directive, prefix: string, body: string, allowsZeros: boolean): string {
  if (flags.includes('-')) return (prefix + body).padEnd(width);
  if (allowsZeros && flags.includes('0')) return prefix + body.padStart(width - prefix.length, '0');
  return (prefix + body).padStart(width);
}

function unsigned(directive: Directive, value: bigint): string {
  const { conversion, flags, precision } = directive;
  const radix = { o: 8, u: 10 }[conversion] ?? 16;
  let digits = withPrecision(value.toString(radix), precision);
  if (flags.includes('#') && radix === 8 && !digits.startsWith('0')) digits = `0${digits}`;
  const text = pad(
    directive,
    flags.includes('#') && radix === 16 && value !== 0n ? '0x' : '',
    digits,
    precision === undefined,
  );
  return conversion === 'X' ? text.toUpperCase() : text;
}

function float(directive: Directive, value: number): string {
  const { conversion, flags, precision = 6 } = directive;
  const size = Math.abs(value);
  const finite = Number.isFinite(size);
  let body: string;
  if (!finite) body = formatNonFinite(size);
  else if (conversion === 'f') body = formatFixed(size, precision);
  else if (conversion === 'e' || conversion === 'E') body = formatExponential(size, precision);
  else body = formatGeneral(size, Math.max(precision, 1), flags.includes('#'));
  if (finite && flags.includes('#') && !body.includes('.')) body = body.replace(/(?=e)|$/, '.');
  const text = pad(directive, sign(directive, isNegative(value)), body, finite);
  return conversion === 'E' || conversion === 'G' ? text.toUpperCase() : text;
}

function quote(result: TextBuilder, text: string): void {
  result.add('"');
  result.addEscaped(text, /["\\\n\r\0]/g, (char) => ({ '\r': '\\r', '\0': '\\000' })[char] ?? `\\${char}`);
  result.add('"');
}
