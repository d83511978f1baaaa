import type { Timer } from '../../../engine/host.ts';
import { CommandError } from '../../../protocol/command-error.ts';

const TIMED_OUT = new CommandError('Timeout limit was reached');
const STEPS_PER_READING = 2048;

/** Ends a query that takes too long. Each of its loops reports its steps here. */
export class TimeLimit {
  readonly #timer: Timer;
  readonly #endMs: number;
  #stepsLeft = STEPS_PER_READING;

  /** 0 is no limit. */
  constructor(timer: Timer, limitMs: number) {
    this.#timer = timer;
    this.#endMs = limitMs === 0 ? Infinity : timer.nowMs() + limitMs;
  }

  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft > 0) return;
    this.#stepsLeft = STEPS_PER_READING;
    if (this.#timer.nowMs() > this.#endMs) throw TIMED_OUT;
  }
}
