import type { BusHost } from './host.ts';
import type { Extensions } from './packet.ts';

/** The nodes that were forgotten a moment ago, which gossip must not bring back before everyone has heard. */
export class Bans {
  readonly #host: BusHost;
  readonly #endsAtMs = new Map<string, number>();

  constructor(host: BusHost) {
    this.#host = host;
  }

  add(id: string, ttlSeconds = Number.POSITIVE_INFINITY): void {
    const { banSeconds } = this.#host.settings;
    this.#endsAtMs.set(id, this.#host.nowMs() + Math.min(ttlSeconds, banSeconds) * 1000);
  }

  has(id: string): boolean {
    return (this.#endsAtMs.get(id) ?? 0) > this.#host.nowMs();
  }

  clear(): void {
    this.#endsAtMs.clear();
  }

  /** The bans in force. Those that have run out are dropped. */
  list(): Extensions['forgotten'] {
    const list: Extensions['forgotten'] = [];
    for (const [id, endsAtMs] of this.#endsAtMs) {
      const leftMs = endsAtMs - this.#host.nowMs();
      if (leftMs >= 1000) list.push({ id, ttlSeconds: Math.floor(leftMs / 1000) });
      else if (leftMs <= 0) this.#endsAtMs.delete(id);
    }
    return list;
  }
}
