import type { LuaError, Position } from '../errors.ts';
import type { LuaFunction, Outcome, Results } from '../values.ts';

/** A call in progress that has left the JavaScript stack. */
export interface Frame {
  /** Goes on, given the results of what it was waiting for. */
  resume(results: Results): Outcome;
  /** Goes on after an error in what it was waiting for. Errors pass a frame that lacks this. */
  recover?(error: LuaError): Outcome;
  /** Present if this counts as a level of the stack for `error` and `getfenv`. */
  readonly level?: Level;
}

/** One level of the stack. That of a native function is empty. */
export interface Level {
  readonly closure?: LuaFunction;
  readonly position?: Position;
  /** Whether the function only waits to pass on the results of a tail call. */
  readonly isLeaving?: boolean;
  /** How many callers it has replaced by tail calls. */
  replacedCallers?: number;
}
