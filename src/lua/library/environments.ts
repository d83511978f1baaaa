import { loadChunk } from '../compiler/prototype.ts';
import { ArgumentFault, LibraryFault } from '../errors.ts';
import { toText } from '../number-text.ts';
import { callBack, inspectStack, runSteps, type Steps } from '../runtime/calls.ts';
import type { LuaState } from '../runtime/state.ts';
import { first, LuaFunction, NO_VALUES, type Outcome, type Results, SUSPENDED, type Value } from '../values.ts';
import { type Args, cString, functionArg, intArg, library, stringArg, tableArg } from './arguments.ts';
import { protect } from './protected-calls.ts';
import { TextBuilder } from './text-builder.ts';

/** Compiling costs far more for each character than copying does. */
const COMPILE_WORK_PER_CHAR = 32;
const MAX_COMPILE_CHARGE = 2 ** 20;

/** The functions that make functions from text, and that change where one finds its globals. */
export function openEnvironments(state: LuaState): void {
  library(
    {
      loadstring(...args) {
        const source = stringArg(args, 0);
        return compile(state, source, stringArg(args, 1, source));
      },
      load(...args) {
        const name = stringArg(args, 1, '=(load)');
        const reader = functionArg(args, 0);
        const readAll = new LuaFunction(() => runSteps(state, readSource(state, reader)));
        const compileAll = (source: Results): Results => compile(state, String(source), name);
        return protect(state, readAll, NO_VALUES, compileAll, (error) => [undefined, error]);
      },
      getfenv: (...args) => withFunction(state, args, 1, (closure) => closure?.environment ?? state.thread.globals),
      setfenv(...args) {
        const environment = tableArg(args, 1);
        if (args[0] === 0) {
          state.thread.globals = environment;
          return NO_VALUES;
        }
        return withFunction(state, args, undefined, (closure) => {
          if (!closure?.environment) throw new LibraryFault("'setfenv' cannot change environment of given object");
          closure.environment = environment;
          state.hasSetEnvironments = true;
          return closure;
        });
      },
    },
    state.globals,
  );
}

function compile(state: LuaState, source: string, name: string): Results {
  state.charge(Math.min(source.length * COMPILE_WORK_PER_CHAR, MAX_COMPILE_CHARGE));
  try {
    return loadChunk(state, source, cString(name)).instantiate(NO_VALUES, state.thread.globals);
  } catch (thrown) {
    return [undefined, state.toError(thrown).value];
  }
}

function* readSource(state: LuaState, reader: LuaFunction): Steps {
  const source = new TextBuilder(state);
  for (;;) {
    const outcome = callBack<Value>(state, undefined, reader, NO_VALUES, first);
    const piece = outcome === SUSPENDED ? first(yield) : outcome;
    if (piece === undefined || piece === '') return source.finish();
    const text = toText(piece);
    if (text === undefined) throw new LibraryFault('reader function must return a string');
    source.add(text);
    if (state.spend(1)) yield;
  }
}

/** The first argument is a function, or the level of one on the stack. A native one is passed as undefined. */
function withFunction(
  state: LuaState,
  args: Args,
  defaultDepth: number | undefined,
  use: (closure: LuaFunction | undefined) => Results,
): Outcome {
  if (args[0] instanceof LuaFunction) return use(args[0]);
  const depth = intArg(args, 0, defaultDepth);
  if (depth < 0) throw new ArgumentFault(0, 'level must be non-negative');
  if (depth === 0) return use(undefined);
  return inspectStack(state, () => {
    const level = state.thread.levelAt(depth);
    if (level === undefined) throw new ArgumentFault(0, 'invalid level');
    if (level === 'tail call') throw new LibraryFault(`no function environment for tail call at level ${depth}`);
    return use(level.closure);
  });
}
