import { ArgumentFault, LuaError, messagePrefix } from '../errors.ts';
import { SLOT_BYTES } from '../heap.ts';
import { toText } from '../number-text.ts';
import { append, apply, MAX_NATIVE_DEPTH } from '../runtime/calls.ts';
import type { LuaState } from '../runtime/state.ts';
import { Thread } from '../runtime/thread.ts';
import type { Table } from '../table.ts';
import { LuaFunction, NO_VALUES, type Outcome, type Results, SUSPENDED, toList, type Value } from '../values.ts';
import { type Args, library } from './arguments.ts';

/** What a frame on the heap takes, roughly. */
const FRAME_BYTES = 512;

/** How the caller of a coroutine learns how it stopped. */
interface Report {
  stopped(results: Results): Results;
  failed(error: Value): Results;
}

export function openCoroutine(state: LuaState): Table {
  const coroutines = new Coroutines(state);
  const withStatus: Report = { stopped: (results) => append([true], results), failed: (error) => [false, error] };
  const bare: Report = {
    stopped: (results) => results,
    failed(error) {
      const { site } = state;
      const text = toText(error);
      state.chargeString(text?.length ?? 0);
      throw new LuaError(text === undefined ? error : [site ? messagePrefix(site) : '', text].join(''), site);
    },
  };
  return library({
    create: (body) => coroutines.create(body),
    resume: (thread, ...args) => coroutines.resume(threadArg(thread), args, withStatus),
    wrap(body) {
      const thread = coroutines.create(body);
      return new LuaFunction((...args) => coroutines.resume(thread, args, bare));
    },
    yield: (...args) => coroutines.yield(args),
    status: (thread) => threadArg(thread).status,
    running: () => (state.thread === state.mainThread ? undefined : state.thread),
  });
}

function threadArg(value: Value): Thread {
  if (!(value instanceof Thread)) throw new ArgumentFault(0, 'coroutine expected');
  return value;
}

class Coroutines {
  readonly #state: LuaState;
  /** What the yield in progress passes to its resumer. */
  #yielded: Args = NO_VALUES;

  constructor(state: LuaState) {
    this.#state = state;
  }

  create(body: Value): Thread {
    if (!(body instanceof LuaFunction && body.environment)) throw new ArgumentFault(0, 'Lua function expected');
    const thread = new Thread(this.#state.thread.globals);
    thread.frames.push({ resume: (args) => apply(this.#state, body, toList(args)) });
    return thread;
  }

  resume(thread: Thread, args: Args, report: Report): Outcome {
    const state = this.#state;
    if (thread.status !== 'suspended') return report.failed(`cannot resume ${thread.status} coroutine`);
    if (state.nativeDepth >= MAX_NATIVE_DEPTH) return report.failed('C stack overflow');
    thread.resumer = state.thread;
    thread.resumer.status = 'normal';
    thread.status = 'running';
    thread.baseDepth = ++state.nativeDepth;
    state.thread = thread;
    const { site } = state;
    const leave = (status: Thread['status']): void => {
      state.thread = thread.resumer as Thread;
      state.thread.status = 'running';
      state.nativeDepth = thread.baseDepth - 1;
      state.site = site;
      thread.status = status;
      thread.resumer = undefined;
    };
    return this.#run(thread, args, report, leave);
  }

  yield(args: Args): Outcome {
    const state = this.#state;
    if (state.thread === state.mainThread || state.nativeDepth > state.thread.baseDepth) {
      throw new LuaError('attempt to yield across metamethod/C-call boundary', state.site);
    }
    this.#yielded = args;
    state.reason = 'yield';
    state.charge(FRAME_BYTES + args.length * SLOT_BYTES);
    return SUSPENDED;
  }

  #run(thread: Thread, input: Results, report: Report, leave: (status: Thread['status']) => void): Outcome {
    const state = this.#state;
    let outcome: Outcome;
    try {
      outcome = thread.proceed(state, input);
    } catch (thrown) {
      const { value } = state.toError(thrown);
      leave('dead');
      return report.failed(value);
    }
    if (outcome === SUSPENDED && state.reason !== 'yield') {
      return state.suspend({ resume: () => this.#run(thread, NO_VALUES, report, leave) });
    }
    const results = outcome === SUSPENDED ? this.#yielded : outcome;
    this.#yielded = NO_VALUES;
    leave(outcome === SUSPENDED ? 'suspended' : 'dead');
    return report.stopped(results);
  }
}
