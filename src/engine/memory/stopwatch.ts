import type { Timer } from '../host.ts';

/** Adds up the time for which a state lasts, for INFO. */
export class Stopwatch {
  readonly #timer: Timer;
  #startMs: number | undefined = undefined;
  #earlierMs = 0;

  constructor(timer: Timer) {
    this.#timer = timer;
  }

  get currentMs(): number {
    return this.#startMs === undefined ? 0 : Math.floor(this.#timer.nowMs() - this.#startMs);
  }

  get totalMs(): number {
    return Math.floor(this.#earlierMs) + this.currentMs;
  }

  /** Does nothing if it is running. */
  start(): void {
    this.#startMs ??= this.#timer.nowMs();
  }

  stop(): void {
    if (this.#startMs === undefined) return;
    this.#earlierMs += this.#timer.nowMs() - this.#startMs;
    this.#startMs = undefined;
  }

  reset(): void {
    this.#earlierMs = 0;
    if (this.#startMs !== undefined) this.#startMs = this.#timer.nowMs();
  }
}
