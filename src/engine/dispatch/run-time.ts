import type { DataTime } from '../../keyspace/gate.ts';
import type { Clock } from '../host.ts';

/** Reads the clock at most once for each command, script or transaction, and only if it asks. */
export class RunTime implements DataTime {
  readonly #clock: Clock;
  #isRead = false;
  #followsClock = false;
  #nowMs = 0;
  #nowUs: number | undefined = undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get nowMs(): number {
    if (!this.#isRead) {
      this.#nowMs = this.#clock.nowMs();
      this.#isRead = true;
    }
    return this.#nowMs;
  }

  /** Within the millisecond of `nowMs`, unless it follows the clock. */
  get nowUs(): number {
    if (this.#followsClock) return this.#clock.nowUs();
    const lastUs = this.nowMs * 1000 + 999;
    this.#nowUs ??= Math.min(this.#clock.nowUs(), lastUs);
    return this.#nowUs;
  }

  /** Lets `nowUs` move on until the next thaw, for a script that polls TIME. Keys still expire by `nowMs`. */
  followClock(): void {
    this.#followsClock = true;
  }

  thaw(): void {
    this.#followsClock = false;
    this.#nowUs = undefined;
    this.#isRead = false;
  }
}
