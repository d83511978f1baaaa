import { LibraryFault } from '../errors.ts';
import { SLOT_BYTES } from '../heap.ts';
import { isList, LuaFunction, type Outcome, type Results, SUSPENDED, type Value } from '../values.ts';
import type { Level } from './frame.ts';
import { EVENTS, metamethod, typeError } from './metatables.ts';
import type { Site } from './site.ts';
import type { LuaState } from './state.ts';

/** As deep as native functions, metamethods and coroutines nest in Redis. */
export const MAX_NATIVE_DEPTH = 200;
/** Arguments travel on the JavaScript stack. */
const MAX_ARGUMENTS = 32_000;
const NATIVE_LEVEL: Level = {};

/**
 * A native function that can be suspended. It yields when a call that it made returned SUSPENDED, and gets that
 * call's results back, or when `spend` told it to.
 */
export type Steps<Result = Results> = Generator<void, Result, Results>;

/** The function to run when Lua code calls a value. */
export function callee(value: Value, site: Site): LuaFunction {
  site.state.site = site;
  return value instanceof LuaFunction ? value : callHandler(site.state, value);
}

function callHandler(state: LuaState, value: Value): LuaFunction {
  const handler = metamethod(state, value, EVENTS.call);
  if (handler instanceof LuaFunction) return new LuaFunction((...args) => apply(state, handler, [value, ...args]));
  const { site } = state;
  const named = site?.kind !== 'operation' && site?.origins[0]?.name !== '(for generator)';
  throw typeError(site, 'call', value, named ? 0 : undefined);
}

/** Calls a function with any number of arguments. */
export function apply(state: LuaState, target: LuaFunction, args: readonly Value[]): Outcome {
  if (args.length > MAX_ARGUMENTS) throw new LibraryFault('stack overflow');
  state.charge(args.length * SLOT_BYTES);
  state.stackRoom -= args.length;
  const outcome = target.run(...args);
  state.stackRoom += args.length;
  return outcome;
}

/** Adds the results of a list's last expression to the values before it. */
export function append(list: Value[], results: Results): readonly Value[] {
  if (!isList(results)) list.push(results);
  else if (list.length === 0) return results;
  else for (let i = 0; i < results.length; i++) list.push(results[i]);
  return list;
}

/**
 * Calls a value on behalf of an operation at a site, such as a metamethod, or without one for a native function.
 * No coroutine can yield across such a call. `finish` makes the outcome from the results, now or once resumed.
 */
export function callBack<T extends Results>(
  state: LuaState,
  site: Site | undefined,
  value: Value,
  args: readonly Value[],
  finish: (results: Results) => T,
): T | typeof SUSPENDED {
  const outer = state.site;
  state.site = site;
  if (++state.nativeDepth >= MAX_NATIVE_DEPTH) throw new LibraryFault('C stack overflow');
  const outcome = apply(state, value instanceof LuaFunction ? value : callHandler(state, value), args);
  if (outcome === SUSPENDED) return suspendCallBack(state, outer, site ? undefined : NATIVE_LEVEL, finish);
  state.nativeDepth--;
  state.site = outer;
  return finish(outcome);
}

function suspendCallBack(
  state: LuaState,
  outer: Site | undefined,
  level: Level | undefined,
  finish: (results: Results) => Results,
): typeof SUSPENDED {
  return state.suspend({
    level,
    resume(results) {
      state.nativeDepth--;
      state.site = outer;
      return finish(results);
    },
  });
}

export function allResults(results: Results): Results {
  return results;
}

/** Runs a native function that is written as steps. */
export function runSteps(state: LuaState, steps: Steps, results?: Results): Outcome {
  const step = steps.next(results);
  return step.done ? step.value : state.suspend({ resume: (next) => runSteps(state, steps, next) });
}

/** Moves the stack to the heap, where `look` can read the levels of the current thread. */
export function inspectStack(state: LuaState, look: () => Results): Outcome {
  state.reason = 'stack';
  return state.suspend({ resume: look });
}
