import { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import { MAX_FREQUENCY } from '../access-clock.ts';
import type { Database } from '../database.ts';
import type { Gate } from '../gate.ts';
import type { Keyspace } from '../keyspace.ts';
import { CandidatePool, POOL_SIZE } from './candidate-pool.ts';

/** In the order that Redis names them. */
export const EVICTION_POLICIES = [
  ...['volatile-lru', 'volatile-lfu', 'volatile-random', 'volatile-ttl', 'volatile-lrm'],
  ...['allkeys-lru', 'allkeys-lfu', 'allkeys-random', 'allkeys-lrm', 'noeviction'],
] as const;

export type EvictionPolicy = (typeof EVICTION_POLICIES)[number];

type Criterion = 'lru' | 'lfu' | 'ttl' | 'random' | 'none';

/** Samples are taken for this many evictions at a time, so that their cache misses overlap. */
const BATCH_EVICTIONS = POOL_SIZE / 2;
const MAX_BATCH_KEYS = 256;

/** Chooses the keys that a `maxmemory-policy` gives up. */
export class Victims {
  /** `maxmemory-samples`. */
  samples = 0;
  readonly #gate: Gate;
  readonly #databases: readonly Database[];
  readonly #pool = new CandidatePool();
  /** For each database, where its next samples are taken. */
  readonly #cursors: number[];
  /** For each database, the samples that were taken ahead. */
  readonly #credits: number[];
  readonly #entries = new Int32Array(MAX_BATCH_KEYS);
  readonly #hashes = new Int32Array(MAX_BATCH_KEYS);
  readonly #key = new Slice();
  #criterion: Criterion = 'none';
  #isVolatileOnly = false;
  #db: Database;
  #sampled = 0;
  /** No database from this one on has a key. */
  #databaseLimit = 0;

  constructor({ gate, databases }: Keyspace) {
    this.#gate = gate;
    this.#databases = databases;
    this.#cursors = databases.map(() => 0);
    this.#credits = databases.map(() => 0);
    this.#db = databases[0];
  }

  set policy(policy: EvictionPolicy) {
    const [scope, criterion = 'none'] = policy.split('-');
    this.#isVolatileOnly = scope === 'volatile';
    // LRM differs from LRU only in what marks a key as used.
    this.#criterion = criterion === 'lrm' ? 'lru' : (criterion as Criterion);
    this.#gate.access.countsFrequency = criterion === 'lfu';
    this.#gate.access.evictsByIdleTime = this.#criterion === 'lru';
    this.#gate.access.marksChangesOnly = criterion === 'lrm';
    this.#pool.clear();
    this.#credits.fill(0);
  }

  /** Call before a run of evictions, during which no key may be added. */
  begin(): void {
    let limit = this.#databases.length;
    while (limit > 0 && this.#databases[limit - 1].keys.size === 0) limit--;
    this.#databaseLimit = limit;
  }

  /** Evicts one key through the write gate. Returns false if the policy allows none. */
  evictOne(): boolean {
    if (this.#criterion === 'none') return false;
    return this.#criterion === 'random' ? this.#evictAny() : this.#evictBest();
  }

  /**
   * A cold key waits half as long for a cursor that goes round the table as for random draws at the
   * same rate, so the cursor is as precise with about half the samples.
   */
  private get samplesPerEviction(): number {
    return this.#isVolatileOnly ? this.samples : (this.samples >> 1) + 1;
  }

  #countIn({ keys }: Database): number {
    return this.#isVolatileOnly ? keys.ttls.size : keys.size;
  }

  /** The databases take turns. */
  #evictAny(): boolean {
    const databases = this.#databases;
    const { random } = this.#gate.store;
    for (let tried = 0; tried < databases.length; tried++) {
      this.#db = databases[(this.#db.index + 1) % databases.length];
      const { keys } = this.#db;
      if (this.#countIn(this.#db) === 0) continue;
      const entry = this.#isVolatileOnly ? keys.ttls.entryAt(random.below(keys.ttls.size)) : keys.sample(random);
      this.#db.drop(entry, 'evicted');
      return true;
    }
    return false;
  }

  #evictBest(): boolean {
    const pool = this.#pool;
    for (let isPoolSpent = false; this.#sampleAll(isPoolSpent); isPoolSpent = true) {
      for (let candidate = pool.take(); candidate; candidate = pool.take()) {
        const { dbIndex, entry, hash, slot } = candidate;
        this.#db = this.#databases[dbIndex];
        const { keys } = this.#db;
        if (!keys.holds(entry, hash, slot) || (this.#isVolatileOnly && keys.ttls.get(entry) === undefined)) continue;
        // A key that was used since it was sampled has earned its place again.
        if (this.#scoreOf(entry) < pool.takenScore) continue;
        this.#db.drop(entry, 'evicted', hash);
        return true;
      }
    }
    return false;
  }

  /** Returns whether there was any key to sample. */
  #sampleAll(isPoolSpent: boolean): boolean {
    const databases = this.#databases;
    let found = false;
    for (let index = 0; index < this.#databaseLimit; index++) {
      const count = this.#countIn(databases[index]);
      if (count === 0) continue;
      found = true;
      if (isPoolSpent || this.#credits[index] < this.samplesPerEviction) this.#sample(databases[index], count);
      this.#credits[index] = Math.max(0, this.#credits[index] - this.samplesPerEviction);
    }
    return found;
  }

  #sample(db: Database, count: number): void {
    const { keys, index } = db;
    const { arena, random } = this.#gate.store;
    const wanted = Math.min(this.samplesPerEviction * BATCH_EVICTIONS, MAX_BATCH_KEYS, count);
    this.#db = db;
    this.#sampled = 0;
    while (this.#sampled < wanted) {
      // A cursor that goes round the table sees each key once in a round, and reads the buckets in sequence.
      if (!this.#isVolatileOnly) this.#cursors[index] = keys.sweep(this.#cursors[index], this.#collect);
      else this.#collect(keys.ttls.entryAt(wanted === count ? this.#sampled : random.below(count)), 0);
    }
    this.#credits[index] += this.#sampled;
    arena.touchAll(this.#entries, this.#sampled);
    this.#offerSamples();
  }

  readonly #collect = (entry: Pointer, hash: number): void => {
    if (this.#sampled === MAX_BATCH_KEYS) return;
    this.#entries[this.#sampled] = entry;
    this.#hashes[this.#sampled++] = hash;
  };

  #offerSamples(): void {
    const { arena, hasher } = this.#gate.store;
    const { keys, index } = this.#db;
    for (let i = 0; i < this.#sampled; i++) {
      const entry = this.#entries[i] as Pointer;
      const score = this.#scoreOf(entry);
      if (!this.#pool.accepts(score)) continue;
      const candidate = this.#pool.add(score);
      candidate.dbIndex = index;
      candidate.slot = keys.slotOf(entry);
      candidate.hash = this.#isVolatileOnly ? hasher.hash(keyEntry.key(arena, entry, this.#key)) : this.#hashes[i];
      candidate.entry = entry;
    }
  }

  #scoreOf(entry: Pointer): number {
    const { access } = this.#gate;
    // The idle time alone would fall behind that of later samples while the key waits in the pool.
    if (this.#criterion === 'lru') return access.idleSeconds(entry) - access.seconds;
    if (this.#criterion === 'lfu') return MAX_FREQUENCY - access.frequency(entry);
    return -Number(this.#db.keys.ttls.get(entry));
  }
}
