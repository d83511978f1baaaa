import type { Hold } from '../engine/command.ts';
import { LuaError, OutOfMemory } from '../lua/errors.ts';
import type { Args, Native } from '../lua/library/arguments.ts';
import { toNumber } from '../lua/number-text.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { NO_VALUES, type Outcome, type Value } from '../lua/values.ts';
import { ReplyReader } from './reply-reader.ts';
import { countedError, misuse, TAGS, tagged } from './reply-tables.ts';
import type { ScriptClient } from './script-client.ts';

/** A command may take long, so the clock is looked at every hundred or so. */
const FUEL_PER_COMMAND = 200;
const ERROR_MARKER = 0x2d;

/** `redis.call` and the other functions that use the script's client. `waitFor` is given a command that holds. */
export function commandCalls(
  state: LuaState,
  scriptClient: ScriptClient,
  waitFor: (hold: Hold) => void,
): Record<string, Native> {
  const { reply } = scriptClient.client;
  const reader = new ReplyReader(state, reply.buffer);

  function fail(error: Table, raises: boolean): Table {
    if (raises) throw new LuaError(error, state.site);
    return error;
  }

  function readReply(raises: boolean): Value {
    if (reply.overflowed) throw new OutOfMemory();
    if (reply.position === 0) return undefined;
    const value = reader.read();
    if (reply.buffer.block.bytes[0] !== ERROR_MARKER || !(value instanceof Table)) return value;
    return fail(countedError(String(value.getField(TAGS.error))), raises);
  }

  function call(args: Args, raises: boolean): Outcome {
    const problem = scriptClient.setArguments(args);
    if (problem !== undefined) return fail(tagged(TAGS.error, `ERR ${problem}`), raises);
    state.fuel -= FUEL_PER_COMMAND;
    const outcome = scriptClient.execute();
    if (outcome === undefined) return readReply(raises);
    if (typeof outcome === 'string') return fail(countedError(outcome), raises);
    waitFor(outcome);
    return state.pause({ resume: () => readReply(raises) });
  }

  return {
    call: (...args) => call(args, true),
    pcall: (...args) => call(args, false),
    setresp(...args) {
      if (args.length !== 1) throw misuse(state, 'redis.setresp() requires one argument.');
      const protocol = Math.trunc(toNumber(args[0]) ?? 0);
      if (protocol !== 2 && protocol !== 3) throw misuse(state, 'RESP version must be 2 or 3.');
      reply.protocol = protocol;
      return NO_VALUES;
    },
    acl_check_cmd(...args) {
      const problem = scriptClient.setArguments(args);
      const isPermitted = problem === undefined ? scriptClient.isPermitted() : undefined;
      if (isPermitted === undefined) throw misuse(state, problem ?? 'Invalid command passed to redis.acl_check_cmd()');
      return isPermitted;
    },
  };
}
