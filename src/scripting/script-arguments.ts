import { sharedText, textOfBytes } from '../lua/library/byte-text.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { allocateSlots, ceilPowerOfTwo } from '../lua/table-sizing.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';

const KEY_COUNT_INDEX = 2;
const FIRST_KEY_INDEX = 3;

/** The `numkeys` of EVAL or FCALL. */
export function readKeyCount(args: Args, notAnInteger?: CommandError): number {
  const count = args.integer(KEY_COUNT_INDEX, notAnInteger);
  if (count > args.count - FIRST_KEY_INDEX)
    throw new CommandError("ERR Number of keys can't be greater than number of args");
  if (count < 0) throw new CommandError("ERR Number of keys can't be negative");
  return count;
}

/** The keys and the other arguments, as two tables. */
export function keysAndArguments(state: LuaState, args: Args, keyCount: number): [Table, Table] {
  state.charge(args.byteLength);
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
