import { LuaError, OutOfMemory } from '../lua/errors.ts';
import { CommandError } from '../protocol/command-error.ts';

/** The reply for what Lua throws outside a running script: a syntax error, or a lack of memory. */
export function asCommandError(thrown: unknown, prefix = ''): unknown {
  if (thrown instanceof OutOfMemory || thrown instanceof RangeError)
    return new CommandError(`ERR ${prefix}not enough memory`);
  return thrown instanceof LuaError ? new CommandError(`ERR ${prefix}${thrown.value}`) : thrown;
}
