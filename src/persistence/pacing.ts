import type { Timer } from '../engine/host.ts';

/** Resolves in the loop's next turn, and never once the server has closed. */
export function nextTurn(timer: Timer): Promise<void> {
  return new Promise((resolve) => timer.soon(resolve));
}

/** A delay is looked at again this often, so that a change of its setting counts at once. */
const RECHECK_MS = 20;

/** The slowing that `rdb-key-save-delay` and `key-load-delay` ask for. */
export class KeyDelay {
  /** For each key. A negative value means one microsecond for so many keys. */
  delayUs = 0;
  readonly #timer: Timer;
  #owedKeys = 0;

  constructor(timer: Timer) {
    this.#timer = timer;
  }

  /** How many keys may pass before the next wait. */
  get keysPerWait(): number {
    return this.delayUs === 0 ? Number.POSITIVE_INFINITY : Math.ceil(1 / this.#msPerKey());
  }

  #msPerKey(): number {
    return (this.delayUs < 0 ? -1 / this.delayUs : this.delayUs) / 1000;
  }

  /** Counts keys that have passed, and returns whether a wait is due. */
  count(keys: number): boolean {
    this.#owedKeys = this.delayUs === 0 ? 0 : this.#owedKeys + keys;
    return this.#owedKeys >= this.keysPerWait;
  }

  /** Ends early once `isOver` says so. */
  wait(isOver: () => boolean = () => false): Promise<void> {
    const keys = this.#owedKeys;
    const startMs = this.#timer.nowMs();
    this.#owedKeys = 0;
    return new Promise((resolve) => {
      const check = (): void => {
        const leftMs = startMs + keys * this.#msPerKey() - this.#timer.nowMs();
        if (leftMs <= 0 || isOver()) resolve();
        else this.#timer.after(Math.min(leftMs, RECHECK_MS), check);
      };
      check();
    });
  }
}
