import type { Client } from '../clients/client.ts';
import type { Tracker } from './tracker.ts';

interface Audience {
  readonly trackers: Set<Tracker>;
  /** The keys that changed in this turn of the loop, each with the client that changed it last. */
  readonly changes: Map<string, Client | undefined>;
}

/** The prefixes that clients follow in BCAST mode. Changes under each are gathered and sent once a turn. */
export class Broadcasts {
  readonly #byPrefix = new Map<string, Audience>();
  readonly #pending = new Set<Audience>();

  get prefixCount(): number {
    return this.#byPrefix.size;
  }

  follow(tracker: Tracker, prefix: string): void {
    const audience = this.#byPrefix.get(prefix) ?? { trackers: new Set(), changes: new Map() };
    this.#byPrefix.set(prefix, audience);
    audience.trackers.add(tracker);
    if (!tracker.prefixes.has(prefix)) tracker.client.countInterest(prefix.length, 1);
    tracker.prefixes.add(prefix);
  }

  forget(tracker: Tracker): void {
    for (const prefix of tracker.prefixes) {
      const { trackers } = this.#byPrefix.get(prefix) as Audience;
      trackers.delete(tracker);
      tracker.client.countInterest(prefix.length, -1);
      if (trackers.size === 0) this.#byPrefix.delete(prefix);
    }
  }

  note(key: string, author: Client | undefined): void {
    for (const [prefix, audience] of this.#byPrefix) {
      if (!key.startsWith(prefix)) continue;
      audience.changes.set(key, author);
      this.#pending.add(audience);
    }
  }

  flush(send: (tracker: Tracker, keys: readonly string[]) => void): void {
    for (const audience of this.#pending) {
      const { trackers, changes } = audience;
      const all = [...changes.keys()].sort();
      for (const tracker of trackers) {
        const keys = tracker.isNoLoop ? all.filter((key) => changes.get(key) !== tracker.client) : all;
        if (keys.length > 0) send(tracker, keys);
      }
      changes.clear();
      this.#pending.delete(audience);
    }
  }
}
