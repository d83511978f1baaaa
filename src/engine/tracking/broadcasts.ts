import { decodeLatin1 } from '../../protocol/bytes.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Client } from '../clients/client.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { type KeyName, MAX_SPELT_KEY_BYTES, type Tracker } from './tracker.ts';

interface Audience {
  readonly trackers: Set<Tracker>;
  /** The keys that changed in this turn of the loop, each with the client that changed it last. */
  readonly changes: Map<string, Client | undefined>;
}

type Send = (tracker: Tracker, keys: readonly KeyName[]) => void;

const PREFIX_HEAP_BYTES = 512;
const CHANGE_HEAP_BYTES = 96;
/** Once the gathered changes take this much of the heap, they are sent without waiting for the turn's end. */
const MAX_GATHERED_BYTES = 2 * 1024 * 1024;

function heapBytesOf(prefix: string): number {
  return PREFIX_HEAP_BYTES + prefix.length;
}

/** The prefixes that clients follow in BCAST mode. Changes under each are gathered and sent once a turn. */
export class Broadcasts {
  readonly #heap: HeapBudget;
  readonly #send: Send;
  readonly #byPrefix = new Map<string, Audience>();
  readonly #pending = new Set<Audience>();
  #gatheredBytes = 0;

  constructor(heap: HeapBudget, send: Send) {
    this.#heap = heap;
    this.#send = send;
  }

  get prefixCount(): number {
    return this.#byPrefix.size;
  }

  /** Throws an OOM error unless these can be followed. */
  requireRoomFor(prefixes: readonly string[]): void {
    this.#heap.requireRoom(prefixes.reduce((bytes, prefix) => bytes + heapBytesOf(prefix), 0));
  }

  follow(tracker: Tracker, prefix: string): void {
    if (tracker.prefixes.has(prefix)) return;
    const audience = this.#byPrefix.get(prefix) ?? { trackers: new Set(), changes: new Map() };
    this.#byPrefix.set(prefix, audience);
    audience.trackers.add(tracker);
    tracker.prefixes.add(prefix);
    tracker.client.countInterest(prefix.length, 1);
    this.#heap.claimUnchecked(heapBytesOf(prefix));
  }

  forget(tracker: Tracker): void {
    for (const prefix of tracker.prefixes) {
      const { trackers } = this.#byPrefix.get(prefix) as Audience;
      trackers.delete(tracker);
      tracker.client.countInterest(prefix.length, -1);
      this.#heap.release(heapBytesOf(prefix));
      if (trackers.size === 0) this.#byPrefix.delete(prefix);
    }
  }

  note(key: Slice, author: Client | undefined): void {
    if (this.#byPrefix.size === 0) return;
    if (key.length > MAX_SPELT_KEY_BYTES) return this.#sendLongKey(key, author);
    const name = key.toString();
    for (const [prefix, audience] of this.#byPrefix) {
      if (!name.startsWith(prefix)) continue;
      audience.changes.set(name, author);
      this.#pending.add(audience);
      this.#gatheredBytes += CHANGE_HEAP_BYTES + name.length;
    }
    if (this.#gatheredBytes > MAX_GATHERED_BYTES) this.flush();
  }

  readonly flush = (): void => {
    for (const audience of this.#pending) {
      const { trackers, changes } = audience;
      const all = [...changes.keys()].sort();
      for (const tracker of trackers) {
        const keys = tracker.isNoLoop ? all.filter((key) => changes.get(key) !== tracker.client) : all;
        if (keys.length > 0) this.#send(tracker, keys);
      }
      changes.clear();
      this.#pending.delete(audience);
    }
    this.#gatheredBytes = 0;
  };

  #sendLongKey(key: Slice, author: Client | undefined): void {
    for (const [prefix, { trackers }] of this.#byPrefix) {
      if (decodeLatin1(key.block.bytes, key.start, Math.min(key.end, key.start + prefix.length)) !== prefix) continue;
      for (const tracker of trackers) if (!tracker.isNoLoop || tracker.client !== author) this.#send(tracker, [key]);
    }
  }
}
