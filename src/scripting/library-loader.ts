import type { Log } from '../engine/host.ts';
import { loadChunk } from '../lua/compiler/prototype.ts';
import { LuaError } from '../lua/errors.ts';
import { type Args, library } from '../lua/library/arguments.ts';
import { canKeepState } from '../lua/runtime/kept-state.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { type LuaFunction, NO_VALUES, type Outcome, type Results } from '../lua/values.ts';
import { CommandError } from '../protocol/command-error.ts';
import { asCommandError } from './lua-failures.ts';
import { loggingLibrary } from './redis-library.ts';
import { type Registration, readRegistration } from './registration.ts';
import { errorMessage, misuse } from './reply-tables.ts';
import type { Runner, Script } from './runner.ts';
import { seal } from './sandbox.ts';
import { shebangWords, withoutShebang } from './script-flags.ts';

export type LibraryFunction = Script & Registration;

export interface Library {
  readonly name: string;
  readonly source: string;
  /** By name in lower case. */
  readonly functions: ReadonlyMap<string, LibraryFunction>;
  /** About what it takes of the JavaScript heap, with the code that it has not compiled yet. */
  readonly heapBytes: number;
}

/** Functions are compiled when they are first made, perhaps long after loading, and take this many times their syntax tree. */
const HEAP_GROWTH_AFTER_PARSING = 3;
const FUNCTION_HEAP_BYTES = 768;

const VALID_NAME = /^\w+$/;
const INVALID_NAME =
  'Library names can only contain letters, numbers, or underscores(_) and must be at least one character long';

/** The name in a library's first line, such as `#!lua name=locks`. */
export function readLibraryName(source: string): string {
  if (!source.startsWith('#!')) throw new CommandError('ERR Missing library metadata');
  const [shebang, ...options] = shebangWords(source) ?? [];
  if (shebang === undefined) throw new CommandError('ERR Invalid library metadata');
  let name: string | undefined;
  for (const option of options) {
    if (!/^name=/i.test(option)) throw new CommandError(`ERR Invalid metadata value given: ${option}`);
    if (name !== undefined)
      throw new CommandError('ERR Invalid metadata value, name argument was given multiple times');
    name = option.slice('name='.length);
  }
  if (name === undefined) throw new CommandError('ERR Library name was not given');
  if (!VALID_NAME.test(name)) throw new CommandError(`ERR ${INVALID_NAME}`);
  if (shebang.toLowerCase() !== '#!lua') throw new CommandError(`ERR Engine '${shebang.slice(2)}' not found`);
  return name;
}

/** The Lua state of all libraries. It runs a library's code to learn which functions it has. */
export class LibraryLoader {
  readonly #runner: Runner;
  readonly #state: LuaState;
  /** The globals of every library: an empty table that inherits either what loading may use, or everything. */
  readonly #environment = new Table();
  readonly #whileLoading: Table;
  readonly #whileRunning: Table;
  /** Whether any library can keep objects from one call to the next. */
  #hasState = false;
  #registered: Map<string, LibraryFunction> | undefined;

  constructor(runner: Runner, log: Log) {
    this.#runner = runner;
    this.#state = runner.createState();
    const redis = library({ register_function: (...args) => this.#register(args) }, loggingLibrary(this.#state, log));
    this.#whileLoading = Table.of({ __index: seal(Table.of({ redis: seal(redis), server: redis })) });
    this.#whileRunning = Table.of({ __index: this.#state.globals });
    for (const table of [this.#environment, this.#whileLoading, this.#whileRunning]) table.freeze();
  }

  load(name: string, source: string, timeoutMs: number): Library {
    let parsedBytes = 0;
    const main = this.#compile(source, (bytes) => {
      parsedBytes ||= bytes;
    });
    const functions = new Map<string, LibraryFunction>();
    this.#registered = functions;
    this.#environment.metatable = this.#whileLoading;
    try {
      if (!this.#runner.runWithin(timeoutMs, this.#state, main)) throw misuse(this.#state, 'FUNCTION LOAD timeout');
    } catch (error) {
      if (!(error instanceof LuaError)) throw error;
      throw new CommandError(`ERR Error registering functions: ${errorMessage(error.value)}`);
    } finally {
      this.#registered = undefined;
      this.#environment.metatable = this.#whileRunning;
    }
    if (functions.size === 0) throw new CommandError('ERR No functions registered');
    const { heap } = this.#runner;
    if (canKeepState(Array.from(functions.values(), ({ callback }) => callback))) {
      this.#hasState = true;
      heap.expectUncountedObjects();
      heap.requireWorkingRoom(0);
    }
    let heapBytes = source.length + parsedBytes * HEAP_GROWTH_AFTER_PARSING;
    for (const each of functions.values())
      heapBytes += FUNCTION_HEAP_BYTES + 2 * each.name.length + (each.description?.length ?? 0);
    return { name, source, functions, heapBytes };
  }

  #compile(source: string, onGrowth: (bytes: number) => void): LuaFunction {
    try {
      return loadChunk(this.#state, withoutShebang(source), '@user_function', { onGrowth }).instantiate(
        NO_VALUES,
        this.#environment,
      );
    } catch (error) {
      throw asCommandError(error, 'Error compiling function: ');
    }
  }

  #register(args: Args): Results {
    const state = this.#state;
    const functions = this.#registered;
    if (!functions) throw misuse(state, 'redis.register_function can only be called on FUNCTION LOAD command');
    const registration = readRegistration(args);
    if (typeof registration === 'string') throw misuse(state, registration);
    state.charge(registration.name.length);
    if (!VALID_NAME.test(registration.name)) throw misuse(state, INVALID_NAME);
    const key = registration.name.toLowerCase();
    if (functions.has(key)) throw misuse(state, 'Function already exists in the library');
    const start = (keys: Table, others: Table): Outcome => {
      if (this.#hasState || state.hasSetEnvironments) this.#runner.heap.expectUncountedObjects();
      return state.start(registration.callback, [keys, others]);
    };
    functions.set(key, { ...registration, kind: 'FUNCTION', state, start });
    return NO_VALUES;
  }
}
