import { copyBytes, encodeLatin1 } from '../../protocol/bytes.ts';
import { ArgumentFault, LibraryFault } from '../errors.ts';
import { SLOT_BYTES } from '../heap.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Table } from '../table.ts';
import { NO_VALUES, type Results } from '../values.ts';
import { type Args, functionArg, intArg, integerArg, library, requireValueRoom, stringArg } from './arguments.ts';
import { textOfBytes } from './byte-text.ts';
import { format } from './string-format.ts';
import { fromStart, searchFunctions } from './string-search.ts';

const CASE_BIT = 0x20;
const ASCII_ONLY = /^[^\x80-\xff]*$/;

export function openString(state: LuaState): Table {
  const strings = library({
    ...searchFunctions(state),
    byte: (...args) => bytes(state, args),
    char: (...args) => (args.length === 1 ? String.fromCharCode(byteArg(args, 0)) : chars(state, args)),
    dump(...args) {
      // There is no bytecode to give, and Redis loads none, so this is only the signature that it starts with.
      if (!functionArg(args, 0).environment) throw new LibraryFault('unable to dump given function');
      return '\x1bLuaQ';
    },
    format: (...args) => format(state, args),
    len: (...args) => stringArg(args, 0).length,
    lower: (...args) => changeCase(state, stringArg(args, 0), 'A'),
    upper: (...args) => changeCase(state, stringArg(args, 0), 'a'),
    rep: (...args) => repeat(state, stringArg(args, 0), intArg(args, 1)),
    reverse: (...args) => textOfBytes(state, encodeLatin1(stringArg(args, 0)).reverse()),
    sub(...args) {
      const text = stringArg(args, 0);
      const start = Math.max(fromStart(integerArg(args, 1), text.length), 1);
      return text.slice(start - 1, fromStart(integerArg(args, 2, -1), text.length));
    },
  });
  state.stringMetatable.set('__index', strings);
  return strings;
}

function bytes(state: LuaState, args: Args): Results {
  const text = stringArg(args, 0);
  const position = fromStart(integerArg(args, 1, 1), text.length);
  const from = Math.max(position, 1);
  const to = Math.min(fromStart(integerArg(args, 2, position), text.length), text.length);
  if (from >= to) return from === to ? text.charCodeAt(from - 1) : NO_VALUES;
  requireValueRoom(to - from + 1 + args.length, 'string slice too long');
  state.charge((to - from) * SLOT_BYTES);
  const codes: number[] = [];
  for (let at = from - 1; at < to; at++) codes.push(text.charCodeAt(at));
  return codes;
}

function byteArg(args: Args, index: number): number {
  const byte = intArg(args, index);
  if (byte < 0 || byte > 0xff) throw new ArgumentFault(index, 'invalid value');
  return byte;
}

function chars(state: LuaState, args: Args): string {
  return textOfBytes(state, copyBytes(args.map((_, i) => byteArg(args, i))));
}

/** Flips the case of the 26 letters from `firstLetter` on. JavaScript's own functions would also change é. */
function changeCase(state: LuaState, text: string, firstLetter: 'a' | 'A'): string {
  state.charge(text.length);
  if (ASCII_ONLY.test(text)) return firstLetter === 'a' ? text.toUpperCase() : text.toLowerCase();
  const low = firstLetter.charCodeAt(0);
  const changed = encodeLatin1(text);
  for (let i = 0; i < changed.length; i++) if (changed[i] >= low && changed[i] < low + 26) changed[i] ^= CASE_BIT;
  return textOfBytes(state, changed);
}

function repeat(state: LuaState, text: string, count: number): string {
  if (count <= 0) return '';
  state.chargeString(text.length * count);
  // `repeat` alone is lazy, and would take the memory at some later time that nobody checks.
  return [text.repeat(count - 1), text].join('');
}
