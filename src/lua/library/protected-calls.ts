import { LuaError, messagePrefix, type Position } from '../errors.ts';
import { SLOT_BYTES } from '../heap.ts';
import { toText } from '../number-text.ts';
import { allResults, append, callBack, inspectStack, MAX_NATIVE_DEPTH } from '../runtime/calls.ts';
import type { LuaState } from '../runtime/state.ts';
import { first, LuaFunction, type Outcome, type Results, SUSPENDED, type Value } from '../values.ts';
import { type Args, anyArg, intArg, library } from './arguments.ts';

export function openProtectedCalls(state: LuaState): void {
  library(
    {
      error: (...args) => raise(state, args),
      pcall: (...args) => protectedCall(state, args, (error) => [false, error]),
      xpcall(...args) {
        const handler = anyArg(args, 1);
        return protectedCall(state, [args[0]], (error) => handle(state, handler, error, 0));
      },
    },
    state.globals,
  );
}

/** `pcall`, with the results for an error left to `failed`. */
export function protectedCall(state: LuaState, args: Args, failed: (error: Value) => Outcome): Outcome {
  const succeeded = (results: Results): Results => {
    const all = append([true], results);
    state.charge(all.length * SLOT_BYTES);
    return all;
  };
  return protect(state, anyArg(args, 0), args.slice(1), succeeded, failed);
}

/** Calls a value, and makes an outcome from its results or from its error. */
export function protect(
  state: LuaState,
  target: Value,
  args: Args,
  succeeded: (results: Results) => Outcome,
  failed: (error: Value) => Outcome,
): Outcome {
  const { nativeDepth, site, stackRoom } = state;
  const recover = (error: LuaError): Outcome => {
    state.nativeDepth = nativeDepth;
    state.site = site;
    return failed(error.value);
  };
  let outcome: Outcome;
  try {
    outcome = callBack(state, undefined, target, args, allResults);
  } catch (thrown) {
    state.stackRoom = stackRoom;
    return recover(state.toError(thrown));
  }
  return outcome === SUSPENDED ? state.suspend({ resume: succeeded, recover }) : succeeded(outcome);
}

/** An error in the handler goes to the handler again. */
function handle(state: LuaState, handler: Value, error: Value, attempts: number): Outcome {
  if (!(handler instanceof LuaFunction) || attempts === MAX_NATIVE_DEPTH) return [false, 'error in error handling'];
  const handled = (results: Results): Results => [false, first(results)];
  return protect(state, handler, [error], handled, (next) => handle(state, handler, next, attempts + 1));
}

function raise(state: LuaState, args: Args): Outcome {
  const depth = intArg(args, 1, 1);
  const text = toText(args[0]);
  const { site } = state;
  if (text === undefined || depth <= 0) throw new LuaError(args[0], site);
  const raiseAt = (position: Position | undefined): never => {
    state.chargeString(text.length);
    throw new LuaError([position ? messagePrefix(position) : '', text].join(''), site);
  };
  if (depth === 1) return raiseAt(site);
  return inspectStack(state, () => {
    const level = state.thread.levelAt(depth);
    return raiseAt(level === 'tail call' ? undefined : level?.position);
  });
}
