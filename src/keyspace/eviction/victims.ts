import { Slice } from '../../protocol/slice.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/key-entry.ts';
import { MAX_FREQUENCY } from '../access-clock.ts';
import type { Database } from '../database.ts';
import type { Gate } from '../gate.ts';
import type { Keyspace } from '../keyspace.ts';
import { CandidatePool } from './candidate-pool.ts';

/** In the order that Redis names them. */
export const EVICTION_POLICIES = [
  ...['volatile-lru', 'volatile-lfu', 'volatile-random', 'volatile-ttl'],
  ...['allkeys-lru', 'allkeys-lfu', 'allkeys-random', 'noeviction'],
] as const;

export type EvictionPolicy = (typeof EVICTION_POLICIES)[number];

type Criterion = 'lru' | 'lfu' | 'ttl' | 'random' | 'none';

/** Chooses the keys that a `maxmemory-policy` gives up. */
export class Victims {
  /** `maxmemory-samples`. */
  samples = 0;
  readonly #gate: Gate;
  readonly #databases: readonly Database[];
  readonly #pool = new CandidatePool();
  /** For each database, where its next samples are taken. */
  readonly #cursors: number[];
  readonly #key = new Slice();
  #criterion: Criterion = 'none';
  #isVolatileOnly = false;
  #db: Database;
  #sampled = 0;

  constructor({ gate, databases }: Keyspace) {
    this.#gate = gate;
    this.#databases = databases;
    this.#cursors = databases.map(() => 0);
    this.#db = databases[0];
  }

  set policy(policy: EvictionPolicy) {
    const [scope, criterion = 'none'] = policy.split('-');
    this.#isVolatileOnly = scope === 'volatile';
    this.#criterion = criterion as Criterion;
    this.#gate.access.countsFrequency = criterion === 'lfu';
    this.#gate.access.evictsByIdleTime = criterion === 'lru';
    this.#pool.clear();
  }

  /** Evicts one key through the write gate. Returns false if the policy allows none. */
  evictOne(): boolean {
    if (this.#criterion === 'none') return false;
    const entry = this.#criterion === 'random' ? this.#anyEntry() : this.#bestEntry();
    if (entry !== NULL) this.#db.drop(entry, 'evicted');
    return entry !== NULL;
  }

  #countIn({ keys }: Database): number {
    return this.#isVolatileOnly ? keys.ttls.size : keys.size;
  }

  /** The databases take turns. */
  #anyEntry(): Pointer {
    const databases = this.#databases;
    const { random } = this.#gate.store;
    for (let tried = 0; tried < databases.length; tried++) {
      this.#db = databases[(this.#db.index + 1) % databases.length];
      const { keys } = this.#db;
      if (this.#countIn(this.#db) === 0) continue;
      return this.#isVolatileOnly ? keys.ttls.entryAt(random.below(keys.ttls.size)) : keys.sample(random);
    }
    return NULL;
  }

  #bestEntry(): Pointer {
    while (this.#sampleAll()) {
      for (let candidate = this.#pool.take(); candidate; candidate = this.#pool.take()) {
        const key = candidate.name.contents();
        this.#db = this.#databases[candidate.dbIndex];
        const { keys } = this.#db;
        const entry = keys.find(key, this.#gate.store.hasher.hash(key));
        if (entry === NULL || (this.#isVolatileOnly && keys.ttls.get(entry) === undefined)) continue;
        // A key that was used since it was sampled has earned its place again.
        if (this.#scoreOf(entry) >= candidate.score) return entry;
      }
    }
    return NULL;
  }

  /** Returns whether there was any key to sample. */
  #sampleAll(): boolean {
    const databases = this.#databases;
    let found = false;
    for (let index = 0; index < databases.length; index++) {
      const count = this.#countIn(databases[index]);
      if (count > 0) this.#sample(databases[index], count);
      found ||= count > 0;
    }
    return found;
  }

  #sample(db: Database, count: number): void {
    const { keys, index } = db;
    const wanted = Math.min(this.samples, count);
    this.#db = db;
    this.#sampled = 0;
    while (this.#sampled < wanted) {
      // A cursor that goes round the table sees each key once in a round, and gets several for one cache miss.
      if (!this.#isVolatileOnly) this.#cursors[index] = keys.scan(this.#cursors[index], this.#offer);
      else this.#offer(keys.ttls.entryAt(wanted === count ? this.#sampled : this.#gate.store.random.below(count)));
    }
  }

  readonly #offer = (entry: Pointer): void => {
    this.#sampled++;
    const score = this.#scoreOf(entry);
    if (this.#pool.accepts(score))
      this.#pool.add(this.#db.index, keyEntry.key(this.#gate.store.arena, entry, this.#key), score);
  };

  #scoreOf(entry: Pointer): number {
    const { access } = this.#gate;
    // The idle time alone would fall behind that of later samples while the key waits in the pool.
    if (this.#criterion === 'lru') return access.idleSeconds(entry) - access.seconds;
    if (this.#criterion === 'lfu') return MAX_FREQUENCY - access.frequency(entry);
    return -Number(this.#db.keys.ttls.get(entry));
  }
}
