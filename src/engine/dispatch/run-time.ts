import type { DataTime } from '../../keyspace/gate.ts';
import type { Clock } from '../host.ts';

/** Reads the clock at most once for each command, script or transaction, and only if it asks. */
export class RunTime implements DataTime {
  readonly #clock: Clock;
  #isRead = false;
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

  /** Within the millisecond of `nowMs`. */
  get nowUs(): number {
    const lastUs = this.nowMs * 1000 + 999;
    this.#nowUs ??= Math.min(this.#clock.nowUs(), lastUs);
    return this.#nowUs;
  }

  thaw(): void {
    this.#nowUs = undefined;
    this.#isRead = false;
  }
}
