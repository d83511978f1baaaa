import type { Destination, Dialer, Timer } from '../../engine/host.ts';
import { TargetLink } from './target-link.ts';

const MAX_LINKS = 64;
const MAX_IDLE_MS = 10_000;

/** Keeps MIGRATE's connections for a while, since resharding calls it many times in a row. */
export class TargetLinks {
  readonly #dialer: Dialer;
  readonly #timer: Timer;
  readonly #byAddress = new Map<string, TargetLink>();

  constructor(dialer: Dialer, timer: Timer) {
    this.#dialer = dialer;
    this.#timer = timer;
  }

  get openCount(): number {
    return [...this.#byAddress.values()].filter((link) => !link.isClosed).length;
  }

  /** The open connection to a server, or else a new one. */
  to(destination: Destination): TargetLink {
    const address = `${destination.isTls} ${destination.port} ${destination.host}`;
    let link = this.#byAddress.get(address);
    this.#byAddress.delete(address);
    if (!link || link.isClosed) link = new TargetLink(this.#dialer, this.#timer, destination);
    link.lastUsedMs = this.#timer.nowMs();
    this.#byAddress.set(address, link);
    this.prune();
    return link;
  }

  /** Closes those that are idle, and past the limit those that were used longest ago. */
  prune(): void {
    for (const [address, link] of this.#byAddress) {
      if (this.#byAddress.size <= MAX_LINKS && this.#timer.nowMs() - link.lastUsedMs <= MAX_IDLE_MS) return;
      link.close();
      this.#byAddress.delete(address);
    }
  }
}
