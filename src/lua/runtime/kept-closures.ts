import type { LuaFunction, Value } from '../values.ts';
import type { LuaState } from './state.ts';

/**
 * The closures that a row of local functions made in an earlier run of a script. Many scripts begin with
 * dozens of helpers, and call few of them. Nothing of one run is left in the next, so those closures can pass for new
 * ones if they would capture the same values again, and `setfenv` has not changed them.
 */
export class KeptClosures {
  readonly #state: LuaState;
  #captured: readonly Value[] = [];
  #closures: readonly Value[] | undefined = undefined;

  constructor(state: LuaState) {
    this.#state = state;
  }

  /** `captured` is what the functions take from outside the row. */
  find(captured: readonly Value[]): readonly Value[] | undefined {
    if (this.#state.hasSetEnvironments) this.#closures = undefined;
    for (let i = 0; i < captured.length; i++) if (!Object.is(captured[i], this.#captured[i])) return undefined;
    return this.#closures;
  }

  keep(captured: readonly Value[], closures: readonly LuaFunction[]): void {
    if (this.#state.hasSetEnvironments || !captured.every(isLasting)) return;
    this.#captured = captured;
    this.#closures = closures;
    for (const closure of closures) closure.readOnly = true;
  }
}

/** Whether keeping a value holds on to no data of the run that is about to end. */
function isLasting(value: Value): boolean {
  return typeof value === 'object' ? value.readOnly : typeof value !== 'string';
}
