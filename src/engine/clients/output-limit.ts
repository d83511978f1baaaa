import type { Timer } from '../host.ts';

/** How much unsent output a client may have: at any moment, and for longer than `softSeconds`. 0 is no limit. */
export interface OutputLimit {
  readonly hardBytes: number;
  readonly softBytes: number;
  readonly softSeconds: number;
}

export type OutputClass = 'normal' | 'replica' | 'pubsub';

export type OutputLimits = Readonly<Record<OutputClass, OutputLimit>>;

/** As in Redis, this much output never counts as over a limit, so a tiny limit cannot lock everyone out. */
export const UNLIMITED_OUTPUT_BYTES = 16 * 1024;

/** Judges one client's unsent output, and remembers since when it has been over the soft limit. */
export class OutputWatch {
  readonly #timer: Timer;
  #overSoftLimitSinceMs: number | undefined = undefined;

  constructor(timer: Timer) {
    this.#timer = timer;
  }

  /** Up to `allowedBytes` the hard limit does not apply. */
  isOver({ hardBytes, softBytes, softSeconds }: OutputLimit, waitingBytes: number, allowedBytes: number): boolean {
    const countedBytes = waitingBytes > UNLIMITED_OUTPUT_BYTES ? waitingBytes : 0;
    if (hardBytes > 0 && countedBytes >= Math.max(hardBytes, allowedBytes)) return true;
    if (softBytes === 0 || countedBytes < softBytes) {
      this.#overSoftLimitSinceMs = undefined;
      return false;
    }
    const nowMs = this.#timer.nowMs();
    this.#overSoftLimitSinceMs ??= nowMs;
    return nowMs - this.#overSoftLimitSinceMs > softSeconds * 1000;
  }
}
