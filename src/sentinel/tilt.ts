import type { Timer } from '../engine/host.ts';
import type { Timings } from './config/timings.ts';

/**
 * Notices that the process was stalled. Everything then looks overdue, so for a while the sentinel keeps
 * watching but judges nobody and changes nothing.
 */
export class Tilt {
  sinceMs: number | undefined = undefined;
  readonly #timer: Timer;
  readonly #timings: Timings;
  #lastTickMs: number | undefined = undefined;

  constructor(timer: Timer, timings: Timings) {
    this.#timer = timer;
    this.#timings = timings;
  }

  /** Also true between the end of a stall and the next tick, when replies that have waited are read. */
  get isOn(): boolean {
    return this.sinceMs !== undefined || this.#hasStalled(this.#timer.nowMs());
  }

  /** Returns what changed, if anything did. */
  tick(): 'entered' | 'exited' | undefined {
    const nowMs = this.#timer.nowMs();
    const hasStalled = this.#hasStalled(nowMs);
    this.#lastTickMs = nowMs;
    if (hasStalled) {
      this.sinceMs = nowMs;
      return 'entered';
    }
    if (this.sinceMs === undefined || nowMs - this.sinceMs < this.#timings['tilt-period']) return undefined;
    this.sinceMs = undefined;
    return 'exited';
  }

  #hasStalled(nowMs: number): boolean {
    return nowMs - (this.#lastTickMs ?? nowMs) > this.#timings['tilt-trigger'];
  }
}
