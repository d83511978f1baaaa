import type { Int64 } from '../protocol/integer.ts';
import { Slice } from '../protocol/slice.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { Cell } from '../values/cell.ts';
import type { Gate } from './gate.ts';
import type { KeyTable } from './key-table.ts';

const BATCH_KEYS = 64;
/** The announced size of a table is only believed so far for each key that really arrives. */
const BUCKETS_AHEAD_PER_KEY = 4;

/** A key that has been read, and is in no table yet. */
class Arrival {
  entry: Pointer = NULL;
  hash = 0;
  expiresAtMs: Int64 | undefined = undefined;
  /** Where its record starts in the file. */
  offset = 0;
}

/** Adds keys to a table some at a time, so that the cache misses of their buckets overlap. */
export class KeyBatch {
  readonly #gate: Gate;
  readonly #beforeReplacing: (key: Slice, offset: number) => void;
  readonly #arrivals = Array.from({ length: BATCH_KEYS }, () => new Arrival());
  readonly #buckets = new Int32Array(BATCH_KEYS);
  readonly #key = new Slice();
  readonly #cell: Cell;
  #count = 0;

  /** `beforeReplacing` is told of a name that the table has already, and may throw. */
  constructor(gate: Gate, beforeReplacing: (key: Slice, offset: number) => void) {
    this.#gate = gate;
    this.#cell = new Cell(gate.store);
    this.#beforeReplacing = beforeReplacing;
  }

  /** Takes charge of a cell's key. Returns whether the batch is full, and must be installed now. */
  add({ entry, keyHash }: Cell, expiresAtMs: Int64 | undefined, offset: number): boolean {
    const arrival = this.#arrivals[this.#count];
    arrival.entry = entry;
    arrival.hash = keyHash;
    arrival.expiresAtMs = expiresAtMs;
    arrival.offset = offset;
    return ++this.#count === BATCH_KEYS;
  }

  /** Empties the batch. If that throws, the keys that the table did not get are freed. */
  install(table: KeyTable, announcedSize: number): void {
    const arrivals = this.#arrivals;
    const count = this.#count;
    this.#count = 0;
    let bucketCount = 0;
    for (let i = 0; i < count; i++) {
      const bucket = table.bucketFor(arrivals[i].entry, arrivals[i].hash);
      if (bucket !== NULL) this.#buckets[bucketCount++] = bucket;
    }
    this.#gate.store.arena.touchAll(this.#buckets, bucketCount);
    let added = 0;
    try {
      while (added < count) {
        const arrival = arrivals[added];
        this.#clearName(table, arrival);
        table.add(arrival.entry, arrival.hash);
        added++;
        this.#cell.entry = arrival.entry;
        this.#gate.sizes.add(table, this.#cell);
        if (arrival.expiresAtMs !== undefined) table.ttls.set(arrival.entry, arrival.expiresAtMs);
      }
    } finally {
      while (added < count) this.#gate.reclaimer.reclaimEntry(arrivals[added++].entry);
    }
    table.growAhead(announcedSize, count * BUCKETS_AHEAD_PER_KEY);
  }

  #clearName(table: KeyTable, { entry, hash, offset }: Arrival): void {
    const key = keyEntry.key(this.#gate.store.arena, entry, this.#key);
    const old = table.find(key, hash);
    if (old === NULL) return;
    this.#beforeReplacing(key, offset);
    table.keeper?.beforeWrite(old);
    this.#cell.entry = old;
    this.#gate.sizes.note(this.#cell);
    this.#gate.sizes.remove(table, this.#cell);
    table.remove(old, hash);
    this.#gate.reclaimer.reclaimEntry(old);
  }
}
