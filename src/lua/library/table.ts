import { LibraryFault } from '../errors.ts';
import { NOT_FOUND } from '../hash-part.ts';
import { SLOT_BYTES } from '../heap.ts';
import { toText } from '../number-text.ts';
import { callBack, runSteps, type Steps } from '../runtime/calls.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Table } from '../table.ts';
import { first, type LuaFunction, NO_VALUES, type Outcome, SUSPENDED, typeName, type Value } from '../values.ts';
import { type Args, functionArg, intArg, isGiven, library, stringArg, tableArg } from './arguments.ts';
import { sort } from './sort.ts';
import { TextBuilder } from './text-builder.ts';

export function openTable(state: LuaState): Table {
  return library({
    concat: (...args) => concat(state, args),
    insert: (...args) => insert(state, args),
    remove: (...args) => remove(state, args),
    sort: (...args) =>
      runSteps(state, sort(state, tableArg(args, 0), isGiven(args, 1) ? functionArg(args, 1) : undefined)),
    foreach: (...args) => runSteps(state, visit(state, entriesOf(tableArg(args, 0)), functionArg(args, 1))),
    foreachi: (...args) => runSteps(state, visit(state, itemsOf(tableArg(args, 0)), functionArg(args, 1))),
    getn: (...args) => tableArg(args, 0).length(),
    maxn(...args) {
      const table = tableArg(args, 0);
      state.charge(table.array.length + table.nodes.length);
      let max = 0;
      for (const [key] of entriesOf(table)) if (typeof key === 'number' && key > max) max = key;
      return max;
    },
    setn(...args) {
      tableArg(args, 0);
      throw new LibraryFault("'setn' is obsolete");
    },
  });
}

function concat(state: LuaState, args: Args): string {
  const separator = stringArg(args, 1, '');
  const table = tableArg(args, 0);
  const from = intArg(args, 2, 1);
  const to = intArg(args, 3, table.length());
  const joined = new TextBuilder(state);
  for (let i = from; i <= to; i++) {
    const value = table.get(i);
    const text = toText(value);
    if (text === undefined)
      throw new LibraryFault(`invalid value (${typeName(value)}) at index ${i} in table for 'concat'`);
    joined.add(text);
    if (i < to) joined.add(separator);
    state.fuel--;
  }
  return joined.finish();
}

function insert(state: LuaState, args: Args): Outcome {
  const table = tableArg(args, 0);
  const end = table.length() + 1;
  if (args.length === 2) {
    table.set(end, args[1]);
    return NO_VALUES;
  }
  if (args.length !== 3) throw new LibraryFault("wrong number of arguments to 'insert'");
  const position = intArg(args, 1);
  return runSteps(state, shift(state, table, Math.max(end, position), position, args[2], NO_VALUES));
}

function remove(state: LuaState, args: Args): Outcome {
  const table = tableArg(args, 0);
  const end = table.length();
  const position = intArg(args, 1, end);
  if (position < 1 || position > end) return NO_VALUES;
  const removed = table.get(position);
  if (position < end) return runSteps(state, shift(state, table, position, end, undefined, [removed]));
  table.set(end, undefined);
  return removed;
}

/** Fills each index from `from` on with its neighbour towards `to`, and that one with `filler`. */
function* shift(state: LuaState, table: Table, from: number, to: number, filler: Value, results: Args): Steps {
  const step = Math.sign(to - from);
  for (let at = from; at !== to; at += step) {
    table.set(at, table.get(at + step));
    const { array } = table;
    if (Math.min(at, to) >= 1 && Math.max(at, to) <= array.length) {
      state.charge(Math.abs(to - at) * SLOT_BYTES);
      for (let i = at - 1 + step; i !== to - 1; i += step) array[i] = array[i + step];
      break;
    }
    if (state.spend(1)) yield;
  }
  table.set(to, filler);
  return results;
}

function* entriesOf(table: Table): Generator<Args> {
  for (let at = table.advance(NOT_FOUND); at !== NOT_FOUND; at = table.advance(at)) {
    yield [table.keyAt(at), table.valueAt(at)];
  }
}

function* itemsOf(table: Table): Generator<Args> {
  for (let i = 1, count = table.length(); i <= count; i++) yield [i, table.get(i)];
}

/** Calls a function with each pair until it returns something. */
function* visit(state: LuaState, pairs: Iterable<Args>, visitor: LuaFunction): Steps {
  for (const pair of pairs) {
    const outcome = callBack<Value>(state, undefined, visitor, pair, first);
    const result = outcome === SUSPENDED ? yield : outcome;
    if (result !== undefined) return result;
    if (state.spend(1)) yield;
  }
  return NO_VALUES;
}
