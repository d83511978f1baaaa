import { keepAlive, monotonicMs, runAfter, runSoon } from '#runtime/timers';
import type { Timer } from '../engine/host.ts';

/** One server's share of the event loop. What its tasks throw goes to `onError`, not to the application. */
export class EventLoop implements Timer {
  readonly onError: (error: unknown) => void;
  /** What cancels each timeout that has yet to run. */
  readonly #timeouts = new Set<() => void>();
  #stopKeepingAlive: (() => void) | undefined;
  #isClosed = false;

  constructor(onError: (error: unknown) => void) {
    this.onError = onError;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  nowMs(): number {
    return monotonicMs();
  }

  soon(task: () => void): void {
    runSoon(this.run, task);
  }

  afterPoll(task: () => void): void {
    runSoon(() => this.soon(task));
  }

  after(delayMs: number, task: () => void): () => void {
    if (this.#isClosed) return () => {};
    const cancel = runAfter(Math.max(1, delayMs), () => {
      this.#timeouts.delete(cancel);
      this.run(task);
    });
    this.#timeouts.add(cancel);
    return () => {
      this.#timeouts.delete(cancel);
      cancel();
    };
  }

  /** Until it closes, as a listening socket would. */
  keepProcessAlive(): void {
    this.#stopKeepingAlive ??= keepAlive();
  }

  /** Undoes `keepProcessAlive`. */
  letProcessEnd(): void {
    this.#stopKeepingAlive?.();
    this.#stopKeepingAlive = undefined;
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
    this.letProcessEnd();
    for (const cancel of this.#timeouts) cancel();
    this.#timeouts.clear();
  }
}
