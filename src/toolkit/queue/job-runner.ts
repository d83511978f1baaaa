import { sleep } from '#runtime/toolkit';
import type { Codec } from '../codec.ts';
import { invalidArgument, RedisUnreachableError } from '../errors.ts';
import { checkOptions, type Rule, spanMs } from '../options.ts';
import { messageOf, type Report } from '../report.ts';
import { Watchdog } from '../watchdog.ts';
import type { ClaimedJob, JobStore } from './job-store.ts';

export interface RescheduleOptions<Payload> {
  /** Counted from the end of the handler, on the server's clock. Default: 0. */
  readonly delayMs?: number;
  /** Default: the payload that the job has now. */
  readonly payload?: Payload;
}

export interface Delivery<Payload = unknown> {
  /** The same on every delivery of a job, so a handler can tell that it has done the work already. */
  readonly id: string;
  /** 1 on the first delivery. */
  readonly attempt: number;
  /** Aborts before the job can go to another worker. */
  readonly signal: AbortSignal;
  /** If the handler succeeds, the job waits again under its id, with its attempts reset. The last call counts. */
  reschedule(options?: RescheduleOptions<Payload>): void;
}

export type Handler<Payload> = (payload: Payload, delivery: Delivery<Payload>) => unknown;

export interface RunSettings {
  readonly visibilityMs: number;
  readonly maxAttempts: number;
  readonly backoffMs: number;
  readonly maxBackoffMs: number;
}

/** Tells Redis how a delivery ended. */
type Settle = () => Promise<void>;

const anything: Rule = { expected: 'any value', accepts: () => true };
const RESCHEDULE_RULES = { delayMs: spanMs(0), payload: anything };
const BACKOFF_JITTER = 0.2;
const MOST_DOUBLINGS = 50;
const SETTLE_PAUSE_MS = 100;

/** Takes a claimed job through its handler: confirms the claim, renews it, and reports the outcome. */
export class JobRunner<Payload> {
  readonly #store: JobStore;
  readonly #codec: Codec<Payload>;
  readonly #handler: Handler<Payload>;
  readonly #settings: RunSettings;
  readonly #report: Report;
  #isClosing = false;

  constructor(
    store: JobStore,
    codec: Codec<Payload>,
    handler: Handler<Payload>,
    settings: RunSettings,
    report: Report,
  ) {
    this.#store = store;
    this.#codec = codec;
    this.#handler = handler;
    this.#settings = settings;
    this.#report = report;
  }

  /** From now on an outcome is sent only once, so that closing does not wait for the end of an outage. */
  beginClosing(): void {
    this.#isClosing = true;
  }

  async run(job: ClaimedJob, claimedAt: number): Promise<void> {
    const { visibilityMs } = this.#settings;
    const renew = (): Promise<boolean> => this.#store.renew(job, visibilityMs);
    let renewedAt = performance.now();
    try {
      // Before the handler, so that the attempt counts even if the job kills its process.
      if (!(await this.#store.confirm(job, visibilityMs))) return;
    } catch (error) {
      // The attempt may have been counted, so the handler must see the job.
      this.#report(error);
      renewedAt = claimedAt;
    }
    const watchdog = new Watchdog(`The claim on job ${job.id}`, visibilityMs, renewedAt, renew);
    if (watchdog.isOverdue) watchdog.lose('could not be renewed in time');
    const settle = await this.#handle(job, watchdog.signal).finally(() => watchdog.stop());
    for (;;) {
      try {
        return await settle();
      } catch (error) {
        if (!(error instanceof RedisUnreachableError) || this.#isClosing || watchdog.isOverdue) throw error;
        await sleep(SETTLE_PAUSE_MS);
      }
    }
  }

  async #handle(job: ClaimedJob, signal: AbortSignal): Promise<Settle> {
    let settle: Settle = () => this.#store.complete(job);
    let hasEnded = false;
    const reschedule: Delivery<Payload>['reschedule'] = (options = {}) => {
      if (hasEnded) throw invalidArgument('reschedule must be called before the handler ends');
      checkOptions('reschedule', options, RESCHEDULE_RULES);
      const { delayMs = 0 } = options;
      const payload = 'payload' in options ? this.#codec.encode(options.payload as Payload) : undefined;
      settle = () => this.#store.reschedule(job, delayMs, payload);
    };
    try {
      await this.#handler(this.#codec.decode(job.payload), { id: job.id, attempt: job.attempt, signal, reschedule });
      return settle;
    } catch (error) {
      this.#report(error);
      return () => this.#fail(job, error);
    } finally {
      hasEnded = true;
    }
  }

  #fail(job: ClaimedJob, error: unknown): Promise<void> {
    const { maxAttempts, backoffMs, maxBackoffMs } = this.#settings;
    if (job.attempt >= maxAttempts) return this.#store.bury(job, messageOf(error));
    const delayMs = Math.min(maxBackoffMs, backoffMs * 2 ** Math.min(job.attempt - 1, MOST_DOUBLINGS));
    return this.#store.retry(job, delayMs * (1 + BACKOFF_JITTER * Math.random()));
  }
}
