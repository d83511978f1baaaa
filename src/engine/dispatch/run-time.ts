import type { DataTime } from '../../keyspace/gate.ts';
import type { Clock } from '../host.ts';

/** What the executor tells of the commands that it runs back to back. They had all arrived before the first began. */
interface Runs {
  readonly depth: number;
  readonly runCount: number;
  readonly startedAtMs: number;
}

/** A reading costs a tenth of a pipelined GET, so the commands of one run share it for this long. */
const SHARED_READING_MS = 0.1;

/** Reads the clock at most once for each command, script or transaction, and only if it asks. */
export class RunTime implements DataTime {
  runs: Runs = { depth: 0, runCount: 0, startedAtMs: 0 };
  readonly #clock: Clock;
  #readInRun = -1;
  #readAtMs = 0;
  #isRead = false;
  #followsClock = false;
  #nowMs = 0;
  #nowUs: number | undefined = undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get nowMs(): number {
    if (!this.#isRead) this.#read();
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

  #read(): void {
    const { depth, runCount, startedAtMs } = this.runs;
    this.#isRead = true;
    if (depth > 0 && runCount === this.#readInRun && startedAtMs - this.#readAtMs < SHARED_READING_MS) return;
    this.#nowMs = this.#clock.nowMs();
    this.#readInRun = runCount;
    this.#readAtMs = startedAtMs;
  }
}
