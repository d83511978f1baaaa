import { LibraryFault, type LuaError } from '../errors.ts';
import type { Table } from '../table.ts';
import { LuaObject, NO_VALUES, type Outcome, type Results, SUSPENDED } from '../values.ts';
import type { Frame, Level } from './frame.ts';
import type { LuaState } from './state.ts';

/** How much of the JavaScript stack a script may use, in words. */
export const STACK_WORDS = 16_000;
/** The least that a Lua call counts against STACK_WORDS. */
export const MIN_FRAME_WORDS = 24;
/** As deep as Lua calls nest in Redis. */
const MAX_FRAMES = 16_384;

/**
 * A coroutine, or the main line of a script.
 *
 * Lua calls are plain JavaScript calls. To pause, yield or go deeper than the JavaScript stack allows, the innermost
 * call returns SUSPENDED, and each caller in turn leaves a Frame and does the same. The thread keeps those frames and
 * later resumes them one by one, innermost first.
 */
export class Thread extends LuaObject {
  status: 'suspended' | 'running' | 'normal' | 'dead' = 'suspended';
  globals: Table;
  resumer: Thread | undefined = undefined;
  /** The state's native depth when this was resumed. It can yield only from that depth. */
  baseDepth = 0;
  /** Outermost first. */
  readonly frames: Frame[] = [];

  constructor(globals: Table) {
    super();
    this.globals = globals;
  }

  get typeName(): string {
    return 'thread';
  }

  /** Runs the frames until none is left, or until a suspension that is its resumer's to handle. */
  proceed(state: LuaState, input: Results, innermost = this.frames.pop()): Outcome {
    const { frames } = this;
    const { stackRoom } = state;
    let results = input;
    let error: LuaError | undefined;
    for (let frame = innermost; frame; frame = frames.pop()) {
      // Near the limit on depth the room shrinks, so that the call that passes it is suspended and counted.
      state.stackRoom = Math.min(stackRoom, (MAX_FRAMES - frames.length - 1) * MIN_FRAME_WORDS);
      try {
        if (error && !frame.recover) continue;
        const outcome = error ? frame.recover?.(error) : frame.resume(results);
        error = undefined;
        results = outcome === SUSPENDED ? NO_VALUES : outcome;
        if (outcome !== SUSPENDED) continue;
        this.#adopt(state.unwound);
        if (state.reason === 'stack' && stackRoom > STACK_WORDS / 2) continue;
        state.stackRoom = stackRoom;
        return SUSPENDED;
      } catch (thrown) {
        error = state.toError(thrown);
      }
    }
    state.stackRoom = stackRoom;
    if (error) throw error;
    return results;
  }

  /** A level of the suspended stack, 1 being the innermost. */
  levelAt(depth: number): Level | 'tail call' | undefined {
    let remaining = depth;
    for (let i = this.frames.length - 1; i >= 0; i--) {
      const { level } = this.frames[i];
      if (!level) continue;
      if (--remaining === 0) return level;
      remaining -= level.replacedCallers ?? 0;
      if (remaining <= 0) return 'tail call';
    }
    return undefined;
  }

  /** Takes the frames that a suspension left. Dropping callers here is what makes tail calls need no space. */
  #adopt(unwound: Frame[]): void {
    const { frames } = this;
    for (let frame = unwound.pop(); frame; frame = unwound.pop()) {
      const caller = frames.at(-1)?.level;
      if (caller?.isLeaving && frame.level?.closure) {
        frame.level.replacedCallers = (frame.level.replacedCallers ?? 0) + (caller.replacedCallers ?? 0) + 1;
        frames.pop();
      }
      frames.push(frame);
    }
    if (frames.length > MAX_FRAMES) throw new LibraryFault('stack overflow');
  }
}
