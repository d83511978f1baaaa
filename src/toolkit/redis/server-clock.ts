/**
 * The server's time, as of its last reply plus what has passed here since. It runs behind by that reply's way back,
 * so a deadline counted from it comes early rather than late. This machine's date plays no part.
 */
export class ServerClock {
  #offsetMs: number | undefined;
  #asking: Promise<void> | undefined;

  get isKnown(): boolean {
    return this.#offsetMs !== undefined;
  }

  get nowMs(): number {
    return performance.now() + (this.#offsetMs ?? 0);
  }

  set(nowMs: number): void {
    this.#offsetMs = nowMs - performance.now();
  }

  /** Callers that come together share one question. */
  learn(ask: () => Promise<unknown>): Promise<void> {
    this.#asking ??= ask()
      .then((nowMs) => this.set(Number(nowMs)))
      .finally(() => {
        this.#asking = undefined;
      });
    return this.#asking;
  }
}
