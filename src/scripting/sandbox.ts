import { LibraryFault } from '../lua/errors.ts';
import { library } from '../lua/library/arguments.ts';
import { protectedCall } from '../lua/library/protected-calls.ts';
import { openLibraries } from '../lua/library/standard.ts';
import { toText } from '../lua/number-text.ts';
import { index } from '../lua/runtime/indexing.ts';
import { type LuaHost, LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { first, type Outcome, type Results, SUSPENDED, type Value } from '../lua/values.ts';
import { TAGS } from './reply-tables.ts';

const DEPRECATED_API = ['getfenv', 'setfenv', 'newproxy'];

/** A Lua state with Redis's libraries, all read-only, so that no script leaves anything for the next. */
export function createSandbox(
  host: LuaHost,
  redisLibrary: (state: LuaState) => Table,
  hasDeprecatedApi: boolean,
): LuaState {
  const state = new LuaState(host);
  openLibraries(state);
  library(
    { pcall: (...args) => protectedCall(state, args.length > 0 ? args : [true], (error) => caught(state, error)) },
    state.globals,
  );
  const redis = redisLibrary(state);
  // The second is Valkey's name for it.
  for (const name of ['redis', 'server']) state.globals.set(name, redis);
  if (!hasDeprecatedApi) for (const name of DEPRECATED_API) state.globals.set(name, undefined);
  seal(state.globals);
  return state;
}

/** Redis's `pcall` gives the message of an error table, as it did before errors were tables. */
function caught(state: LuaState, error: Value): Outcome {
  if (!(error instanceof Table)) return [false, error];
  const resume = (found: Results): Results => {
    const message = first(found);
    return toText(message) === undefined ? [false, error, message] : [false, message];
  };
  const found = index(state, error, TAGS.error.name);
  return found === SUSPENDED ? state.suspend({ resume }) : resume(found);
}

/** Makes a table read-only, and reading a name that it lacks an error. */
export function seal(table: Table): Table {
  table.metatable = library({
    __index(_, key) {
      const name = toText(key);
      if (name === undefined)
        throw new LibraryFault('Second argument to luaProtectedTableError must be a string or number');
      throw new LibraryFault(`Script attempted to access nonexistent global variable '${name}'`);
    },
  });
  table.freeze();
  return table;
}
