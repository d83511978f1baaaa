import { RedisUnreachableError } from '../errors.ts';
import { inBackground } from '../timers.ts';

const TICKS = 8;

interface Waiter {
  readonly lastTick: number;
  /** Unset once the reply has come. */
  reject: ((error: Error) => void) | undefined;
  next: Waiter | undefined;
}

/**
 * Times commands out with one timer for all, which is cheaper than one each. It counts ticks rather than time, so
 * that a pause of this process is not blamed on a server whose reply is waiting to be read.
 */
export class Deadlines {
  readonly #timeoutMs: number;
  #timer: NodeJS.Timeout | undefined;
  #tick = 0;
  #oldest: Waiter | undefined;
  #newest: Waiter | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** Settles as `reply` does, with its error passed through `translate`, unless the time runs out first. */
  race<Reply>(reply: Promise<Reply>, translate: (error: unknown) => unknown): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const waiter = this.#add(reject);
      reply.then(
        (value) => {
          this.#settle(waiter);
          resolve(value);
        },
        (error) => {
          this.#settle(waiter);
          reject(translate(error));
        },
      );
    });
  }

  #add(reject: (error: Error) => void): Waiter {
    const waiter: Waiter = { lastTick: this.#tick + TICKS, reject, next: undefined };
    if (this.#oldest && this.#newest) this.#newest.next = waiter;
    else this.#oldest = waiter;
    this.#newest = waiter;
    this.#timer ??= inBackground(setInterval(() => this.#advance(), this.#timeoutMs / TICKS));
    return waiter;
  }

  #settle(waiter: Waiter): void {
    waiter.reject = undefined;
    while (this.#oldest && !this.#oldest.reject) {
      const settled: Waiter = this.#oldest;
      this.#oldest = settled.next;
      // A reply that never comes would keep every later waiter alive through this link.
      settled.next = undefined;
    }
  }

  #advance(): void {
    this.#tick++;
    while (this.#oldest && this.#oldest.lastTick < this.#tick) {
      this.#oldest.reject?.(new RedisUnreachableError(`Redis did not answer within ${this.#timeoutMs} ms`));
      this.#settle(this.#oldest);
    }
    if (this.#oldest) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
