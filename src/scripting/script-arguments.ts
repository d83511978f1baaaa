import { textOfBytes } from '../lua/library/text-builder.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { allocateSlots, ceilPowerOfTwo } from '../lua/table-sizing.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import { MAX_SHARED_TEXT_BYTES } from './reply-reader.ts';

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
  if (args.count === FIRST_KEY_INDEX) return [new Table(), new Table()];
  const { block, start: base } = args.at(FIRST_KEY_INDEX);
  const { end: limit } = args.at(args.count - 1);
  const shared = limit - base <= MAX_SHARED_TEXT_BYTES ? textOfBytes(state, block.bytes, base, limit) : undefined;
  const tableOf = (from: number, to: number): Table => {
    const items = allocateSlots(ceilPowerOfTwo(to - from));
    for (let i = from; i < to; i++) {
      const { start, end } = args.at(i);
      items[i - from] = shared?.slice(start - base, end - base) ?? textOfBytes(state, block.bytes, start, end);
    }
    return new Table(items);
  };
  return [tableOf(FIRST_KEY_INDEX, FIRST_KEY_INDEX + keyCount), tableOf(FIRST_KEY_INDEX + keyCount, args.count)];
}
