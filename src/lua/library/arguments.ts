import { ArgumentFault, LibraryFault } from '../errors.ts';
import { toNumber, toText } from '../number-text.ts';
import { Table } from '../table.ts';
import { LuaFunction, type Outcome, typeName, type Value } from '../values.ts';

export type Args = readonly Value[];
export type Native = (...args: Value[]) => Outcome;

/** How many arguments and results a native function can have in all, as in PUC Lua. */
export const MAX_NATIVE_VALUES = 8000;

/** Makes a table of native functions. */
export function library(functions: Record<string, Native>, table = new Table()): Table {
  for (const [name, run] of Object.entries(functions)) table.set(name, new LuaFunction(run));
  return table;
}

function wrongType(args: Args, index: number, expected: string): ArgumentFault {
  return new ArgumentFault(
    index,
    `${expected} expected, got ${index < args.length ? typeName(args[index]) : 'no value'}`,
  );
}

export function isGiven(args: Args, index: number): boolean {
  return index < args.length && args[index] !== undefined;
}

export function anyArg(args: Args, index: number): Value {
  if (index >= args.length) throw new ArgumentFault(index, 'value expected');
  return args[index];
}

export function numberArg(args: Args, index: number): number {
  const number = toNumber(args[index]);
  if (number === undefined) throw wrongType(args, index, 'number');
  return number;
}

/** A whole number, or `fallback` if there is one and the argument is nil. */
export function integerArg(args: Args, index: number, fallback?: number): number {
  if (fallback !== undefined && !isGiven(args, index)) return fallback;
  return Math.trunc(numberArg(args, index)) || 0;
}

/** The same as a C int, which keeps the low 32 bits. */
export function intArg(args: Args, index: number, fallback?: number): number {
  const integer = integerArg(args, index, fallback);
  return integer >= 2 ** 63 ? -1 : integer | 0;
}

export function stringArg(args: Args, index: number, fallback?: string): string {
  if (fallback !== undefined && !isGiven(args, index)) return fallback;
  const text = toText(args[index]);
  if (text === undefined) throw wrongType(args, index, 'string');
  return text;
}

export function optionArg(args: Args, index: number, options: readonly string[], fallback?: string): string {
  const option = stringArg(args, index, fallback);
  if (!options.includes(option)) throw new ArgumentFault(index, `invalid option '${option}'`);
  return option;
}

export function tableArg(args: Args, index: number): Table {
  const value = args[index];
  if (!(value instanceof Table)) throw wrongType(args, index, 'table');
  return value;
}

export function functionArg(args: Args, index: number): LuaFunction {
  const value = args[index];
  if (!(value instanceof LuaFunction)) throw wrongType(args, index, 'function');
  return value;
}

export function requireValueRoom(count: number, what: string): void {
  if (count > MAX_NATIVE_VALUES) throw new LibraryFault(`stack overflow (${what})`);
}

/** What C sees of a string: the part before its first zero byte. */
export function cString(text: string): string {
  const end = text.indexOf('\0');
  return end < 0 ? text : text.slice(0, end);
}
