import { callback, checkOptions, integer, spanMs, timerMs } from '../options.ts';
import type { EvictionGuard } from '../redis/eviction-guard.ts';
import { messageOf, type Report, reporter } from '../report.ts';
import { newOwner, Watchdog } from '../watchdog.ts';
import type { ClaimedJob, JobStore } from './job-store.ts';

export interface ConsumeOptions {
  /** How long a job stays with a worker that has died. A live worker renews it. Default: 30,000. */
  readonly visibilityMs?: number;
  /** How many handlers run at once. Default: 1. */
  readonly concurrency?: number;
  /** Deliveries before a job becomes a dead letter. Default: 5. */
  readonly maxAttempts?: number;
  /** The delay before the first retry, which doubles each time, plus up to a fifth at random. Default: 1,000. */
  readonly backoffMs?: number;
  /** Where the doubling ends. Default: an hour. */
  readonly maxBackoffMs?: number;
  /** How often an idle worker looks for jobs whose announcement it missed. Default: 1,000. */
  readonly pollMs?: number;
  /** Takes the errors of handlers and of Redis. Default: a process warning, at most one a minute. */
  readonly onError?: (error: unknown) => void;
}

export interface Delivery {
  /** The same on every delivery of a job, so a handler can tell that it has done the work already. */
  readonly id: string;
  /** 1 on the first delivery. */
  readonly attempt: number;
  /** Aborts before the job can go to another worker. */
  readonly signal: AbortSignal;
}

export interface QueueWorker extends AsyncDisposable {
  /** Takes no more jobs, and resolves when the running handlers have ended. So a handler must not await it. */
  close(): Promise<void>;
}

type Handle = (payload: string, delivery: Delivery) => unknown;

const RULES = {
  visibilityMs: timerMs(10),
  concurrency: integer(1),
  maxAttempts: integer(1),
  backoffMs: spanMs(0),
  maxBackoffMs: spanMs(0),
  pollMs: timerMs(1),
  onError: callback,
};
const LARGEST_CLAIM = 100;
const BACKOFF_JITTER = 0.2;
const MOST_DOUBLINGS = 50;

export class Worker implements QueueWorker {
  readonly #store: JobStore;
  readonly #guard: EvictionGuard;
  readonly #handle: Handle;
  readonly #options: ConsumeOptions;
  readonly #report: Report;
  readonly #running = new Set<Promise<void>>();
  readonly #ended: Promise<void>;
  #isClosed = false;
  /** Something happened since the last claim was sent, so its answer is no reason to sleep. */
  #hasNews = false;
  #endSleep: (() => void) | undefined;

  constructor(name: string, store: JobStore, guard: EvictionGuard, handle: Handle, options: ConsumeOptions) {
    checkOptions('consume', options, RULES);
    this.#store = store;
    this.#guard = guard;
    this.#handle = handle;
    this.#options = options;
    this.#report = reporter(`Queue ${name}`, options.onError);
    this.#ended = this.#work(store.listen(() => this.#wake()));
  }

  close(): Promise<void> {
    this.#isClosed = true;
    this.#wake();
    return this.#ended;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #work(stopListening: () => void): Promise<void> {
    const { pollMs = 1000 } = this.#options;
    while (!this.#isClosed) {
      this.#hasNews = false;
      let idleMs = pollMs;
      try {
        idleMs = Math.min(pollMs, await this.#claim());
      } catch (error) {
        this.#report(error);
      }
      if (!this.#hasNews && idleMs > 0) await this.#sleep(idleMs);
    }
    stopListening();
    await Promise.all(this.#running);
  }

  /** Starts as many due jobs as there is room for, and resolves to the time until it is worth asking again. */
  async #claim(): Promise<number> {
    const { concurrency = 1, visibilityMs = 30_000, maxAttempts = 5 } = this.#options;
    const room = Math.min(concurrency - this.#running.size, LARGEST_CLAIM);
    if (room === 0) return Infinity;
    await this.#guard.check();
    if (this.#isClosed) return 0;
    const askedAt = performance.now();
    const { jobs, nextDueInMs } = await this.#store.claim(newOwner(), room, visibilityMs, maxAttempts);
    for (const job of jobs) {
      const renew = (): Promise<boolean> => this.#store.renew(job, visibilityMs);
      const delivery = this.#deliver(job, new Watchdog(`The claim on job ${job.id}`, visibilityMs, askedAt, renew))
        .catch(this.#report)
        .then(() => {
          this.#running.delete(delivery);
          this.#wake();
        });
      this.#running.add(delivery);
    }
    return nextDueInMs;
  }

  async #deliver(job: ClaimedJob, watchdog: Watchdog): Promise<void> {
    const { maxAttempts = 5, backoffMs = 1000, maxBackoffMs = Math.max(backoffMs, 3_600_000) } = this.#options;
    try {
      await this.#handle(job.payload, { id: job.id, attempt: job.attempt, signal: watchdog.signal });
    } catch (error) {
      this.#report(error);
      if (job.attempt >= maxAttempts) return this.#store.bury(job, messageOf(error));
      const delayMs = Math.min(maxBackoffMs, backoffMs * 2 ** Math.min(job.attempt - 1, MOST_DOUBLINGS));
      return this.#store.retry(job, delayMs * (1 + BACKOFF_JITTER * Math.random()));
    } finally {
      watchdog.stop();
    }
    await this.#store.complete(job);
  }

  #sleep(durationMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, durationMs);
      this.#endSleep = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #wake(): void {
    this.#hasNews = true;
    this.#endSleep?.();
  }
}
