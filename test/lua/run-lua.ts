import { HeapBudget } from '../../src/engine/memory/heap-budget.ts';
import { loadChunk } from '../../src/lua/compiler/prototype.ts';
import { LuaError } from '../../src/lua/errors.ts';
import { openLibraries } from '../../src/lua/library/standard.ts';
import { LuaState } from '../../src/lua/runtime/state.ts';
import { type Outcome, SUSPENDED, toList, type Value } from '../../src/lua/values.ts';
import { systemHeap } from '../../src/platform/system-heap.ts';

/** A Lua state whose host agrees to every pause. */
export class TestLua {
  readonly state = new LuaState({
    heap: new HeapBudget(systemHeap, () => true),
    shouldPause: () => true,
    clockSeconds: () => 0,
  });

  /** With `restless`, it has no fuel after any poll, so it is suspended wherever it can be. */
  constructor(restless = false) {
    const { state } = this;
    openLibraries(state);
    if (!restless) return;
    state.host.shouldPause = () => {
      state.fuel = -1;
      return true;
    };
  }

  start(source: string): Outcome {
    this.state.fuel = -1;
    return this.state.start(loadChunk(this.state, source, '@user_script').instantiate([], this.state.globals));
  }

  /** The results of a chunk. Its error is thrown as an Error. */
  run(source: string): readonly Value[] {
    try {
      let outcome = this.start(source);
      while (outcome === SUSPENDED) outcome = this.state.proceed();
      return toList(outcome);
    } catch (thrown) {
      throw thrown instanceof LuaError ? new Error(String(thrown.value)) : thrown;
    }
  }
}
