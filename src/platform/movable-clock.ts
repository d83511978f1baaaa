import { realNowMs } from '#runtime/timers';
import { SystemClock } from './system-clock.ts';

/** How a clock stands to its source. */
export interface ClockPosition {
  readonly offsetMs: number;
  readonly frozenAtMs: number | undefined;
}

/** The wall clock, or whatever the global `Date` says, which a test may also stop and move. */
export class MovableClock extends SystemClock {
  position: ClockPosition = { offsetMs: 0, frozenAtMs: undefined };
  readonly #sourceMs: () => number;
  #lastFakeMs = 0;

  constructor(followsFakeTimers: boolean) {
    super();
    this.#sourceMs = followsFakeTimers ? () => Math.floor(Date.now()) : realNowMs;
  }

  override nowMs(): number {
    const { frozenAtMs, offsetMs } = this.position;
    return frozenAtMs ?? this.#sourceMs() + offsetMs;
  }

  override nowUs(): number {
    return this.position.frozenAtMs === undefined && this.#sourceMs === realNowMs ? super.nowUs() : this.nowMs() * 1000;
  }

  moveTo(timeMs: number, isFrozen = this.position.frozenAtMs !== undefined): void {
    this.position = { offsetMs: timeMs - this.#sourceMs(), frozenAtMs: isFrozen ? timeMs : undefined };
  }

  advance(ms: number): void {
    const { frozenAtMs, offsetMs } = this.position;
    this.position = { offsetMs: offsetMs + ms, frozenAtMs: frozenAtMs === undefined ? undefined : frozenAtMs + ms };
  }

  /** Whether fake timers have moved the source since this was last asked. */
  hasJumped(): boolean {
    const sourceMs = this.#sourceMs();
    if (sourceMs === this.#lastFakeMs || Math.abs(realNowMs() - sourceMs) <= 1) return false;
    this.#lastFakeMs = sourceMs;
    return true;
  }
}
