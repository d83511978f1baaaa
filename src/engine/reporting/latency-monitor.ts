import type { Clock } from '../host.ts';

export interface LatencySample {
  readonly unixSeconds: number;
  durationMs: number;
}

export interface LatencyHistory {
  /** Oldest first, and at most one for each second. */
  readonly samples: LatencySample[];
  /** The worst ever, which may have left the samples. */
  maxMs: number;
}

const MAX_SAMPLES = 160;

/** The recent spikes of each kind of work that can keep clients waiting. */
export class LatencyMonitor {
  /** 0 records nothing. */
  thresholdMs = 0;
  readonly events = new Map<string, LatencyHistory>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Tells how long something took, under Redis's name for it, such as "expire-cycle". Only a spike is kept. */
  report(event: string, elapsedMs: number): void {
    if (this.thresholdMs === 0 || elapsedMs < this.thresholdMs) return;
    const durationMs = Math.floor(elapsedMs);
    const history = this.events.get(event) ?? { samples: [], maxMs: 0 };
    this.events.set(event, history);
    history.maxMs = Math.max(history.maxMs, durationMs);
    const unixSeconds = Math.floor(this.#clock.nowMs() / 1000);
    const last = history.samples.at(-1);
    if (last?.unixSeconds === unixSeconds) last.durationMs = Math.max(last.durationMs, durationMs);
    else if (history.samples.push({ unixSeconds, durationMs }) > MAX_SAMPLES) history.samples.shift();
  }
}
