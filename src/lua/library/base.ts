import { ArgumentFault, LibraryFault } from '../errors.ts';
import { NOT_FOUND } from '../hash-part.ts';
import { SLOT_BYTES } from '../heap.ts';
import { toNumber, toText } from '../number-text.ts';
import { callBack } from '../runtime/calls.ts';
import { positionAfter, TableIterator, Walk } from '../runtime/iterators.ts';
import { EVENTS, metamethod, metatableOf } from '../runtime/metatables.ts';
import type { LuaState } from '../runtime/state.ts';
import { Table } from '../table.ts';
import { first, isTruthy, type LuaObject, NO_VALUES, type Results, typeName, Userdata, type Value } from '../values.ts';
import {
  type Args,
  anyArg,
  cString,
  intArg,
  library,
  MAX_NATIVE_VALUES,
  type Native,
  optionArg,
  stringArg,
  tableArg,
} from './arguments.ts';

const MAX_UNSIGNED_LONG = 2n ** 64n - 1n;
const COLLECTOR_OPTIONS = ['stop', 'restart', 'collect', 'count', 'step', 'setpause', 'setstepmul'];

export function openBase(state: LuaState): void {
  state.globals.assign({ _G: state.globals, _VERSION: 'Lua 5.1' });
  library(
    {
      ...iteration(state),
      ...rawAccess(state),
      assert(...args) {
        if (!isTruthy(anyArg(args, 0))) throw new LibraryFault(cString(stringArg(args, 1, 'assertion failed!')));
        return args;
      },
      collectgarbage: collector(state),
      gcinfo: () => Math.floor(state.host.heap.usedBytes / 1024),
      getmetatable(...args) {
        const metatable = metatableOf(state, anyArg(args, 0));
        return metatable?.getField(EVENTS.metatable) ?? metatable;
      },
      setmetatable: (...args) => setMetatable(args),
      newproxy: proxyMaker(),
      select: (...args) => select(state, args),
      tonumber(...args) {
        const base = intArg(args, 1, 10);
        if (typeof args[0] === 'string') state.charge(args[0].length);
        return base === 10 ? toNumber(anyArg(args, 0)) : parseInBase(stringArg(args, 0), base);
      },
      tostring(...args) {
        const value = anyArg(args, 0);
        const handler = metamethod(state, value, EVENTS.toString);
        return handler === undefined ? describe(value) : callBack<Value>(state, undefined, handler, [value], first);
      },
      type: (...args) => typeName(anyArg(args, 0)),
      unpack: (...args) => unpack(state, args),
    },
    state.globals,
  );
}

/** What `tostring` gives without a metamethod. */
export function describe(value: Value): string {
  if (typeof value === 'object') return `${value.typeName}: ${formatAddress(value)}`;
  return toText(value) ?? String(value ?? 'nil');
}

function formatAddress({ address }: LuaObject): string {
  return address === 0 ? '(nil)' : `0x${address.toString(16).padStart(12, '0')}`;
}

function iteration(state: LuaState): Record<string, Native> {
  const next: Native = (...args) => {
    const table = tableArg(args, 0);
    const position = positionAfter(state, table, args[1], NOT_FOUND);
    return position === NOT_FOUND ? undefined : [table.keyAt(position), table.valueAt(position)];
  };
  const nextItem: Native = (...args) => {
    const key = intArg(args, 1) + 1;
    const value = tableArg(args, 0).get(key);
    return value === undefined ? NO_VALUES : [key, value];
  };
  const entries = new TableIterator(next, Walk.Entries);
  const items = new TableIterator(nextItem, Walk.Items);
  state.globals.set('next', new TableIterator(next, Walk.Entries));
  return {
    pairs: (...args) => [entries, tableArg(args, 0), undefined],
    ipairs: (...args) => [items, tableArg(args, 0), 0],
  };
}

function rawAccess(state: LuaState): Record<string, Native> {
  const keyArg = (args: Args): Value => {
    if (typeof args[1] === 'string') state.charge(args[1].length);
    return anyArg(args, 1);
  };
  return {
    rawequal: (...args) => anyArg(args, 0) === keyArg(args),
    rawget: (...args) => tableArg(args, 0).get(keyArg(args)),
    rawset(...args) {
      tableArg(args, 0).set(keyArg(args), anyArg(args, 2));
      return args[0];
    },
  };
}

function setMetatable(args: Args): Table {
  const table = tableArg(args, 0);
  const metatable = args[1];
  if (args.length < 2 || (metatable !== undefined && !(metatable instanceof Table))) {
    throw new ArgumentFault(1, 'nil or table expected');
  }
  if (table.metatable?.getField(EVENTS.metatable) !== undefined) {
    throw new LibraryFault('cannot change a protected metatable');
  }
  table.requireWritable();
  table.metatable = metatable;
  return table;
}

/** JavaScript's collector does the work, so the options that tune Lua's are only remembered. */
function collector(state: LuaState): Native {
  const tuning = new Map([
    ['setpause', 200],
    ['setstepmul', 200],
  ]);
  return (...args) => {
    const option = optionArg(args, 0, COLLECTOR_OPTIONS, 'collect');
    const amount = intArg(args, 1, 0);
    if (option === 'count') return state.host.heap.usedBytes / 1024;
    if (option === 'step') return true;
    const previous = tuning.get(option);
    if (previous !== undefined) tuning.set(option, amount);
    return previous ?? 0;
  };
}

function proxyMaker(): Native {
  return (model) => {
    const proxy = new Userdata();
    if (!isTruthy(model)) return proxy;
    if (model === true) proxy.metatable = new Table();
    else if (model instanceof Userdata && model.metatable) proxy.metatable = model.metatable;
    else throw new ArgumentFault(0, 'boolean or proxy expected');
    return proxy;
  };
}

function select(state: LuaState, args: Args): Results {
  if (typeof args[0] === 'string' && args[0].startsWith('#')) return args.length - 1;
  const index = intArg(args, 0);
  const start = index < 0 ? args.length + index : index;
  if (start < 1) throw new ArgumentFault(0, 'index out of range');
  state.charge(args.length * SLOT_BYTES);
  return args.slice(start);
}

function unpack(state: LuaState, args: Args): Results {
  const table = tableArg(args, 0);
  const from = intArg(args, 1, 1);
  const to = intArg(args, 2, table.length());
  if (from > to) return NO_VALUES;
  const count = to - from + 1;
  if (count + args.length > MAX_NATIVE_VALUES) throw new LibraryFault('too many results to unpack');
  state.charge(count * SLOT_BYTES);
  if (count === 1) return table.get(from);
  if (from >= 1 && to <= table.array.length) return table.array.slice(from - 1, to);
  return Array.from({ length: count }, (_, i) => table.get(from + i));
}

/** C's strtoul, which saturates and takes a minus sign modulo 2^64. */
function parseInBase(text: string, base: number): number | undefined {
  if (base < 2 || base > 36) throw new ArgumentFault(1, 'base out of range');
  const match = /^[ \t-\r]*([+-]?)([\da-z]+)[ \t-\r]*(?:$|\0)/i.exec(text);
  if (!match) return undefined;
  let value = 0n;
  for (const char of base === 16 ? match[2].replace(/^0x(?=.)/i, '') : match[2]) {
    const digit = Number.parseInt(char, base);
    if (Number.isNaN(digit)) return undefined;
    if (value <= MAX_UNSIGNED_LONG) value = value * BigInt(base) + BigInt(digit);
  }
  if (value > MAX_UNSIGNED_LONG) return Number(MAX_UNSIGNED_LONG);
  return Number(match[1] === '-' ? BigInt.asUintN(64, -value) : value);
}
