import type { Timer } from '../engine/host.ts';

/** How the background saves, or the rewrites, have gone. */
export class JobRecord {
  startCount = 0;
  /** Since the last success. */
  failureCount = 0;
  lastSeconds = -1;
  lastCopiedBytes = 0;
  readonly #timer: Timer;
  #startedAtMs: number | undefined = undefined;
  #endedAtMs = 0;

  constructor(timer: Timer) {
    this.#timer = timer;
  }

  get isRunning(): boolean {
    return this.#startedAtMs !== undefined;
  }

  get currentSeconds(): number {
    return this.#startedAtMs === undefined ? -1 : Math.round((this.#timer.nowMs() - this.#startedAtMs) / 1000);
  }

  get msSinceEnd(): number {
    return this.#timer.nowMs() - this.#endedAtMs;
  }

  get status(): 'ok' | 'err' {
    return this.failureCount === 0 ? 'ok' : 'err';
  }

  start(): void {
    this.startCount++;
    this.#startedAtMs = this.#timer.nowMs();
  }

  end(outcome: 'done' | 'failed' | 'cancelled'): void {
    if (this.isRunning) this.lastSeconds = this.currentSeconds;
    if (outcome !== 'cancelled') this.failureCount = outcome === 'done' ? 0 : this.failureCount + 1;
    this.#startedAtMs = undefined;
    this.#endedAtMs = this.#timer.nowMs();
  }
}
