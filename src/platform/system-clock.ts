import { MONOTONIC_ORIGIN_MS, monotonicMs } from '#runtime/timers';
import type { Clock } from '../engine/host.ts';

/** The wall clock. It ticks in milliseconds, so microseconds are borrowed from the monotonic one. */
export class SystemClock implements Clock {
  #originMs = MONOTONIC_ORIGIN_MS;

  nowMs(): number {
    return Date.now();
  }

  nowUs(): number {
    const wallMs = this.nowMs();
    const elapsedMs = monotonicMs();
    const fractionMs = Math.min(Math.max(this.#originMs + elapsedMs - wallMs, 0), 0.999);
    this.#originMs = wallMs + fractionMs - elapsedMs;
    return wallMs * 1000 + Math.floor(fractionMs * 1000);
  }
}
