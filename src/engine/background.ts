import { Signal } from '../keyspace/signal.ts';
import type { Timer } from './host.ts';
import type { Stats } from './reporting/stats.ts';
import type { TurnMeter } from './reporting/turn-meter.ts';

/** Does a small piece of work, well under a millisecond, and returns whether more is left. */
export type Step = () => boolean;

/** How long background work may keep clients waiting at a time. */
const SLICE_MS = 1;
/** While clients are sending commands, they get at least this much time between two slices. */
const REST_MS = 1;

/** The server's work between commands: a regular tick, and long jobs in short slices. Both rest during a hold. */
export class Background {
  /** Fires `hz` times a second. */
  readonly tick = new Signal();
  /** A test has moved the clock, and expects whatever is now due to have happened. */
  readonly timeJumped = new Signal();
  hz = 10;
  /** Stops the tick's listeners, for tests. */
  isTickPaused = false;
  readonly #timer: Timer;
  readonly #turns: TurnMeter;
  readonly #stats: Stats;
  readonly #isHeld: () => boolean;
  readonly #afterWork: () => void;
  readonly #jobs = new Set<Step>();
  #isScheduled = false;
  #commandsAtLastSlice = 0;
  #cancelTick: (() => void) | undefined = undefined;

  constructor(timer: Timer, turns: TurnMeter, stats: Stats, isHeld: () => boolean, afterWork: () => void) {
    this.#timer = timer;
    this.#turns = turns;
    this.#stats = stats;
    this.#isHeld = isHeld;
    this.#afterWork = afterWork;
  }

  start(): void {
    this.#cancelTick = this.#timer.after(1000 / this.hz, () => {
      this.start();
      if (this.#isHeld() || this.isTickPaused) return;
      this.#turns.measure('tickUs', this.tick);
      this.#afterWork();
    });
  }

  /** Calls a listener on the first tick of each period. */
  every(periodMs: number, listener: () => void): void {
    let dueMs = this.#timer.nowMs() + periodMs;
    this.tick.listen(() => {
      const nowMs = this.#timer.nowMs();
      if (nowMs < dueMs) return;
      dueMs = nowMs + periodMs;
      listener();
    });
  }

  /** Does a piece of work after a delay, and after any hold. */
  after(delayMs: number, work: () => void): void {
    this.#timer.after(delayMs, () =>
      this.add(() => {
        work();
        return false;
      }),
    );
  }

  /** Runs a job, a slice in each turn of the loop, until it has no more to do. Adding it again does nothing. */
  add(job: Step): void {
    this.#jobs.add(job);
    this.wake();
  }

  /** Carries on with the jobs, after a hold. */
  readonly wake = (): void => {
    if (this.#isScheduled || this.#jobs.size === 0) return;
    this.#isScheduled = true;
    this.#timer.soon(this.#runSlice);
  };

  /** Between commands, after the clock was moved. */
  readonly catchUpWithTime = (): void => {
    this.timeJumped.emit();
    this.#afterWork();
  };

  close(): void {
    this.#cancelTick?.();
    this.#jobs.clear();
  }

  readonly #runSlice = (): void => {
    this.#isScheduled = false;
    if (this.#isHeld()) return;
    this.#turns.begin();
    const deadlineMs = this.#timer.nowMs() + SLICE_MS;
    do {
      for (const job of this.#jobs) if (!job()) this.#jobs.delete(job);
    } while (this.#jobs.size > 0 && this.#timer.nowMs() < deadlineMs);
    this.#afterWork();
    this.#carryOn();
  };

  /** Without a rest, a client that waits for each reply would get one for each slice. */
  #carryOn(): void {
    const { commandsProcessed } = this.#stats.counters;
    const hasClients = commandsProcessed !== this.#commandsAtLastSlice;
    this.#commandsAtLastSlice = commandsProcessed;
    if (!hasClients || this.#isScheduled || this.#jobs.size === 0) return this.wake();
    this.#isScheduled = true;
    this.#timer.after(REST_MS, this.#runSlice);
  }
}
