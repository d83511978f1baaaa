import { sharedText, textOfBytes } from '../lua/library/byte-text.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { allocateSlots, ceilPowerOfTwo } from '../lua/table-sizing.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import { asCommandError } from './lua-failures.ts';

const KEY_COUNT_INDEX = 2;
export const FIRST_KEY_INDEX = 3;
/** A string's header, and its share of a table whose size is a power of two. */
const ARGUMENT_BYTES = 48;

/** The `numkeys` of EVAL or FCALL. */
export function readKeyCount(args: Args, notAnInteger?: CommandError): number {
  const count = args.integer(KEY_COUNT_INDEX, notAnInteger);
  if (count > args.count - FIRST_KEY_INDEX)
    throw new CommandError("ERR Number of keys can't be greater than number of args");
  if (count < 0) throw new CommandError("ERR Number of keys can't be negative");
  return count;
}

/** What a script is given: its keys, and its other arguments. */
export type ScriptArguments = readonly [keys: Table, others: Table];

export function keysAndArguments(state: LuaState, args: Args, keyCount: number): ScriptArguments {
  try {
    return asTables(state, args, keyCount);
  } catch (error) {
    throw asCommandError(error);
  }
}

function asTables(state: LuaState, args: Args, keyCount: number): ScriptArguments {
  state.charge(args.byteLength + args.count * ARGUMENT_BYTES);
  if (args.count === FIRST_KEY_INDEX) return [new Table(), new Table()];
  const { block, start: base } = args.at(FIRST_KEY_INDEX);
  const shared = sharedText(state, block.bytes, base, args.at(args.count - 1).end);
  const keys = allocateSlots(ceilPowerOfTwo(keyCount));
  const others = allocateSlots(ceilPowerOfTwo(args.count - FIRST_KEY_INDEX - keyCount));
  for (let i = 0; i < args.count - FIRST_KEY_INDEX; i++) {
    const { start, end } = args.at(FIRST_KEY_INDEX + i);
    const text = shared?.slice(start - base, end - base) ?? textOfBytes(state, block.bytes, start, end);
    if (i < keyCount) keys[i] = text;
    else others[i - keyCount] = text;
  }
  return [new Table(keys), new Table(others)];
}
