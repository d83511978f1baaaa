import { performance } from 'node:perf_hooks';
import { runInNewContext } from 'node:vm';
import { clearTimeout, setImmediate, setInterval, setTimeout } from './real-timers.ts';

// Like the timers, it is taken before a test runner can replace it.
const { hrtime } = process;
const MAX_TIMER_MS = 2 ** 31 - 1;
const [START_SECONDS] = hrtime();

/** Runs a task once this turn of the event loop has done its I/O. */
export const runSoon: <Argument = void>(task: (argument: Argument) => void, argument?: Argument) => void = setImmediate;

/** Runs a task later, and returns what cancels it. It does not keep the process alive. */
export function runAfter(delayMs: number, task: () => void): () => void {
  const timeout = setTimeout(task, delayMs).unref();
  return () => clearTimeout(timeout);
}

export function delay(delayMs: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, delayMs));
}

/** Keeps the process alive until the result is called. */
export function keepAlive(): () => void {
  const interval = setInterval(() => {}, MAX_TIMER_MS);
  return () => clearTimeout(interval);
}

/** Milliseconds, with a fraction, since any fixed moment. */
export function monotonicMs(): number {
  // Unlike `performance.now`, this has no check of its receiver, which V8 cannot optimize.
  const time = hrtime();
  return (time[0] - START_SECONDS) * 1000 + time[1] / 1e6;
}

/** The wall clock's time at the moment that `monotonicMs` counts from. */
export const MONOTONIC_ORIGIN_MS: number = performance.timeOrigin + performance.now() - monotonicMs();

/** The wall clock. A new context has a `Date` that no test runner has replaced. */
export const realNowMs: () => number = runInNewContext('Date.now');
