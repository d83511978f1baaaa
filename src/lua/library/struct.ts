import { ArgumentFault, LibraryFault } from '../errors.ts';
import { toNumber, toUnsignedLong } from '../number-text.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Table } from '../table.ts';
import type { Results, Value } from '../values.ts';
import { type Args, cString, integerArg, library, numberArg, requireValueRoom, stringArg } from './arguments.ts';
import { packFloat, packInteger, unpackFloat, unpackInteger } from './binary-numbers.ts';
import { TextBuilder } from './text-builder.ts';

const MAX_INTEGER_BYTES = 32;
const NATIVE_ALIGNMENT = 8;
/** The sizes of C's types on a 64-bit platform. That of `i`, `I` and `c` can be given after the letter. */
const SIZES: ReadonlyMap<string, number> = new Map(
  Object.entries({ b: 1, B: 1, h: 2, H: 2, l: 8, L: 8, T: 8, i: 4, I: 4, f: 4, d: 8, x: 1, c: 1, s: 0 }),
);

interface Member {
  readonly letter: string;
  readonly size: number;
  readonly alignment: number;
  readonly bigEndian: boolean;
}

/** Roberto Ierusalimschy's struct library, which converts between values and C structures. */
export function openStruct(state: LuaState): Table {
  return library({
    pack: (...args) => pack(state, args),
    unpack: (...args) => unpack(state, args),
    size(...args) {
      let total = 0;
      for (const member of members(state, args)) {
        const { letter, size } = member;
        if (letter === 's') throw new ArgumentFault(0, "option 's' has no fixed size");
        if (letter === 'c' && size === 0) throw new ArgumentFault(0, "option 'c0' has no fixed size");
        total += padding(member, total) + size;
      }
      return total;
    },
  });
}

function* members(state: LuaState, args: Args): Generator<Member> {
  let bigEndian = false;
  let maxAlignment = 1;
  for (const [option] of cString(stringArg(args, 0)).matchAll(/[iIc!]\d*|[\s\S]/g)) {
    state.fuel--;
    const letter = option[0];
    const count = option.length > 1 ? Number(option.slice(1)) : undefined;
    if (count !== undefined && count >= 2 ** 31) throw new LibraryFault('integral size overflow');
    if (letter === '<' || letter === '>') {
      bigEndian = letter === '>';
    } else if (letter === '!') {
      maxAlignment = count ?? NATIVE_ALIGNMENT;
      if (!Number.isInteger(Math.log2(maxAlignment))) throw new LibraryFault(`alignment ${count} is not a power of 2`);
    } else if (letter !== ' ') {
      const size = count ?? SIZES.get(letter);
      if (size === undefined) throw new ArgumentFault(0, `invalid format option '${letter}'`);
      if (letter !== 'c' && size > MAX_INTEGER_BYTES) {
        throw new LibraryFault(`integral size ${size} is larger than limit of ${MAX_INTEGER_BYTES}`);
      }
      yield { letter, size, alignment: letter === 'c' || size === 0 ? 1 : Math.min(size, maxAlignment), bigEndian };
    }
  }
}

function padding({ alignment }: Member, offset: number): number {
  return (alignment - (offset & (alignment - 1))) & (alignment - 1);
}

/** Turns bytes from big-endian order to the member's, or back. */
function inOrder({ bigEndian }: Member, bytes: string): string {
  return bigEndian ? bytes : [...bytes].reverse().join('');
}

function pack(state: LuaState, given: Args): string {
  const args = [...given, undefined];
  const out = new TextBuilder(state);
  let index = 1;
  for (const member of members(state, given)) {
    const { letter, size } = member;
    out.add('\0'.repeat(padding(member, out.length)));
    if (letter === 'x') {
      out.add('\0');
    } else if (letter === 'c' || letter === 's') {
      const text = stringArg(args, index++);
      if (text.length < size) throw new ArgumentFault(index, 'string too short');
      out.add(size === 0 ? text : text.slice(0, size));
      if (letter === 's') out.add('\0');
    } else if (letter === 'f' || letter === 'd') {
      out.add(inOrder(member, packFloat(numberArg(args, index++), size)));
    } else {
      const bytes = packInteger(toUnsignedLong(numberArg(args, index++)), Math.min(size, 8));
      out.add(inOrder(member, bytes.padStart(size, '\0')));
    }
  }
  return out.finish();
}

function unpack(state: LuaState, args: Args): Results {
  stringArg(args, 0);
  const data = stringArg(args, 1);
  let at = integerArg(args, 2, 1) - 1;
  if (at === -1) throw new ArgumentFault(2, 'offset must be 1 or greater');
  const take = (size: number): string => {
    if (at < 0 || at + size > data.length) throw new ArgumentFault(1, 'data string too short');
    at += size;
    return data.slice(at - size, at);
  };
  const values: Value[] = [];
  for (const member of members(state, args)) {
    const { letter, size } = member;
    at += padding(member, at);
    const bytes = take(size);
    requireValueRoom(args.length + values.length + 2, 'too many results');
    if (letter === 's') {
      const end = data.indexOf('\0', at);
      if (end < 0) throw new LibraryFault('unfinished string in data');
      state.charge(end - at);
      values.push(take(end - at + 1).slice(0, -1));
    } else if (letter === 'c') {
      const previous = size === 0 ? toNumber(values.pop()) : size;
      if (previous === undefined) throw new LibraryFault("format 'c0' needs a previous size");
      values.push(size === 0 ? take(previous > 0 ? Math.trunc(previous) : 0) : bytes);
    } else if (letter === 'f' || letter === 'd') {
      values.push(unpackFloat(inOrder(member, bytes), 0, size));
    } else if (letter !== 'x') {
      values.push(unpackInteger(inOrder(member, bytes), Math.max(size - 8, 0), Math.min(size, 8), letter >= 'a'));
    }
  }
  return [...values, at + 1];
}
