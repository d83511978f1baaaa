import type { Codec } from '../codec.ts';
import { callback, checkOptions, integer, spanMs, timerMs } from '../options.ts';
import type { EvictionGuard } from '../redis/eviction-guard.ts';
import { ignore, type Report, reporter } from '../report.ts';
import { newOwner } from '../watchdog.ts';
import { type Handler, JobRunner, type RunSettings } from './job-runner.ts';
import type { JobStore } from './job-store.ts';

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

export interface QueueWorker extends AsyncDisposable {
  /** Takes no more jobs, and resolves when the running handlers have ended. So a handler must not await it. */
  close(): Promise<void>;
}

interface Queue<Payload> {
  readonly name: string;
  readonly store: JobStore;
  readonly guard: EvictionGuard;
  readonly codec: Codec<Payload>;
}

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
const LONGEST_PAUSE_AFTER_ERROR_MS = 1000;

/** Claims due jobs while it has room for them, and sleeps in between. */
export class Worker<Payload> implements QueueWorker {
  readonly #store: JobStore;
  readonly #guard: EvictionGuard;
  readonly #runner: JobRunner<Payload>;
  readonly #settings: RunSettings & { readonly concurrency: number; readonly pollMs: number };
  readonly #report: Report;
  readonly #running = new Set<Promise<void>>();
  readonly #ended: Promise<void>;
  /** Kept until it has brought jobs, so that a claim finds those of an earlier one whose reply was lost. */
  #receipt = newOwner();
  #isClaimUnanswered = false;
  #isClosed = false;
  /** Something happened since the last claim was sent, so its answer is no reason to sleep. */
  #hasNews = false;
  #endSleep: (() => void) | undefined;

  constructor({ name, store, guard, codec }: Queue<Payload>, handler: Handler<Payload>, options: ConsumeOptions) {
    checkOptions('consume', options, RULES);
    const { concurrency = 1, pollMs = 1000, visibilityMs = 30_000, maxAttempts = 5 } = options;
    const { backoffMs = 1000, maxBackoffMs = Math.max(backoffMs, 3_600_000) } = options;
    this.#store = store;
    this.#guard = guard;
    this.#settings = { concurrency, pollMs, visibilityMs, maxAttempts, backoffMs, maxBackoffMs };
    this.#report = reporter(`Queue ${name}`, options.onError);
    this.#runner = new JobRunner(store, codec, handler, this.#settings, this.#report);
    this.#ended = this.#work(store.listen(() => this.#wake()));
  }

  close(): Promise<void> {
    this.#isClosed = true;
    this.#runner.beginClosing();
    this.#wake();
    return this.#ended;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #work(stopListening: () => void): Promise<void> {
    const { pollMs } = this.#settings;
    while (!this.#isClosed) {
      this.#hasNews = false;
      let idleMs = pollMs;
      try {
        idleMs = Math.min(pollMs, await this.#claim());
      } catch (error) {
        this.#report(error);
        idleMs = Math.min(pollMs, LONGEST_PAUSE_AFTER_ERROR_MS);
      }
      if (!this.#hasNews && idleMs > 0) await this.#sleep(idleMs);
    }
    stopListening();
    if (this.#isClaimUnanswered) this.#store.giveBack(this.#receipt).catch(ignore);
    await Promise.all(this.#running);
  }

  /** Starts as many due jobs as there is room for, and resolves to the time until it is worth asking again. */
  async #claim(): Promise<number> {
    const { concurrency, visibilityMs, maxAttempts } = this.#settings;
    const room = Math.min(concurrency - this.#running.size, LARGEST_CLAIM);
    if (room === 0) return Infinity;
    await this.#guard.check();
    if (this.#isClosed) return 0;
    const askedAt = performance.now();
    const request = {
      receipt: this.#receipt,
      count: room,
      visibilityMs,
      maxAttempts,
      isAgain: this.#isClaimUnanswered,
    };
    this.#isClaimUnanswered = true;
    const { jobs, nextDueInMs, isReceiptSpent } = await this.#store.claim(request);
    this.#isClaimUnanswered = false;
    if (isReceiptSpent) this.#receipt = newOwner();
    for (const job of jobs) {
      const delivery = this.#runner
        .run(job, askedAt)
        .catch(this.#report)
        .then(() => {
          this.#running.delete(delivery);
          this.#wake();
        });
      this.#running.add(delivery);
    }
    return nextDueInMs;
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
