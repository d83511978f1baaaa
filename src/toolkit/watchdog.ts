import { randomName } from '#runtime/toolkit';
import { LockLostError } from './errors.ts';

const RENEWALS_PER_LEASE = 4;
/** How much faster than ours a server's clock may run, and the grain of its expiry. */
const DRIFT_SHARE = 0.01;
const DRIFT_MS = 2;
/** Timers fire late, and the work needs time to stop. */
const WARNING_SHARE = 0.1;

/** Names the holder of one lease, once. */
export function newOwner(): string {
  return randomName(12);
}

/** Until when, by `performance.now()`, a lease can be relied on that was asked for at `askedAt`. */
export function safeUntil(askedAt: number, ttlMs: number): number {
  return askedAt + ttlMs * (1 - DRIFT_SHARE - WARNING_SHARE) - DRIFT_MS;
}

/** Renews a lease until the returned function is called, or `renew` finds it gone. A failure is tried again. */
export function keepRenewing(ttlMs: number, renew: () => Promise<boolean>): () => void {
  // Renewals may overlap, so that one which hangs does not use up the lease.
  const timer = setInterval(async () => {
    if (!(await renew().catch(() => true))) clearInterval(timer);
  }, ttlMs / RENEWALS_PER_LEASE);
  return () => clearInterval(timer);
}

/** Renews a lease, and aborts its signal before the lease can have lapsed. */
export class Watchdog {
  readonly #subject: string;
  readonly #ttlMs: number;
  readonly #controller = new AbortController();
  readonly #stopRenewing: () => void;
  #safeUntil = 0;
  #alarm: NodeJS.Timeout | undefined;
  #lastFailure: unknown;
  #isStopped = false;

  constructor(subject: string, ttlMs: number, askedAt: number, renew: () => Promise<boolean>) {
    this.#subject = subject;
    this.#ttlMs = ttlMs;
    this.#extend(askedAt);
    // Renewal goes on after the alarm: work that is slow to stop is better off with the lease than without.
    this.#stopRenewing = keepRenewing(ttlMs, () => this.#renew(renew));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Whether the time is up, even if a blocked event loop has kept the alarm from ringing. */
  get isOverdue(): boolean {
    return performance.now() >= this.#safeUntil;
  }

  lose(reason: string): void {
    this.#controller.abort(new LockLostError(`${this.#subject} ${reason}`, { cause: this.#lastFailure }));
  }

  stop(): void {
    this.#isStopped = true;
    this.#stopRenewing();
    clearTimeout(this.#alarm);
  }

  async #renew(renew: () => Promise<boolean>): Promise<boolean> {
    const askedAt = performance.now();
    try {
      const isHeld = await renew();
      if (this.#isStopped) return false;
      if (isHeld) this.#extend(askedAt);
      else this.lose('is no longer held');
      return isHeld;
    } catch (error) {
      this.#lastFailure = error;
      return true;
    }
  }

  #extend(askedAt: number): void {
    this.#safeUntil = Math.max(this.#safeUntil, safeUntil(askedAt, this.#ttlMs));
    clearTimeout(this.#alarm);
    const leftMs = Math.max(0, Math.floor(this.#safeUntil - performance.now()));
    this.#alarm = setTimeout(() => this.lose('could not be renewed in time'), leftMs);
  }
}
