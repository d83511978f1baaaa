import type { Timer } from '../engine/host.ts';
import { clearTimeout, hrtime, setImmediate, setInterval, setTimeout } from './real-timers.ts';

const MAX_TIMER_MS = 2 ** 31 - 1;
const [START_SECONDS] = hrtime();

/** One server's share of Node's event loop. What its tasks throw goes to `onError`, not to the host process. */
export class EventLoop implements Timer {
  readonly onError: (error: unknown) => void;
  readonly #timeouts = new Set<NodeJS.Timeout>();
  #isClosed = false;

  constructor(onError: (error: unknown) => void) {
    this.onError = onError;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  nowMs(): number {
    // Unlike `performance.now`, this has no check of its receiver, which V8 cannot optimize.
    const time = hrtime();
    return (time[0] - START_SECONDS) * 1000 + time[1] / 1e6;
  }

  soon(task: () => void): void {
    setImmediate(this.run, task);
  }

  afterPoll(task: () => void): void {
    setImmediate(() => this.soon(task));
  }

  after(delayMs: number, task: () => void): () => void {
    if (this.#isClosed) return () => {};
    const timeout = setTimeout(
      () => {
        this.#timeouts.delete(timeout);
        this.run(task);
      },
      Math.max(1, delayMs),
    ).unref();
    this.#timeouts.add(timeout);
    return () => {
      this.#timeouts.delete(timeout);
      clearTimeout(timeout);
    };
  }

  /** Until it closes, as a listening socket would. */
  keepProcessAlive(): void {
    this.#timeouts.add(setInterval(() => {}, MAX_TIMER_MS));
  }

  /** Undoes `keepProcessAlive`. */
  letProcessEnd(): void {
    for (const timeout of this.#timeouts) timeout.unref();
  }

  /** Runs a task now, unless the server has closed. */
  readonly run = (task: () => void): void => {
    if (this.#isClosed) return;
    try {
      task();
    } catch (error) {
      this.onError(error);
    }
  };

  close(): void {
    this.#isClosed = true;
    for (const timeout of this.#timeouts) clearTimeout(timeout);
    this.#timeouts.clear();
  }
}
