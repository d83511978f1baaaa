import { Random } from '../structures/random.ts';
import type { Database } from './database.ts';
import type { Keyspace } from './keyspace.ts';

const SAMPLE_KEYS = 20;
const ACCEPTABLE_STALE_PERCENT = 10;
/** One turn deletes up to so many batches of hash fields, each from one hash and with one keyspace event. */
const FIELD_BATCHES = 4;
const BATCH_FIELDS = 128;
/** How much one sample moves the running estimates. */
const SMOOTHING = 0.05;

/** Deletes expired keys that nobody asks for, by sampling those that have a TTL, and expired hash fields. */
export class ActiveExpiry {
  /** From 1 to 10. More effort samples more keys and tolerates fewer stale ones. */
  effort = 1;
  /** An estimate of how many keys with a TTL are past it. */
  stalePercent = 0;
  /** For each database, an estimate of the time that its keys have left. */
  readonly averageTtlMs: number[];
  readonly #keyspace: Keyspace;
  readonly #afterEachKey: () => void;
  /** Its own, since when it runs is up to the timer, and a seeded server's choices must not depend on that. */
  readonly #random = new Random();
  #nextDatabase = 0;

  constructor(keyspace: Keyspace, afterEachKey: () => void) {
    this.#keyspace = keyspace;
    this.#afterEachKey = afterEachKey;
    this.averageTtlMs = keyspace.databases.map(() => 0);
  }

  /** Samples each database until few of its keys are stale. Returns false if time ran out first. */
  run(hasTime: () => boolean): boolean {
    const { databases, gate } = this.#keyspace;
    if (gate.expiryMode !== 'delete') return true;
    for (let visited = 0; visited < databases.length; visited++) {
      // Starting with the next database each time keeps a busy one from starving the rest.
      const db = databases[this.#nextDatabase];
      this.#nextDatabase = (this.#nextDatabase + 1) % databases.length;
      while (this.#workOn(db)) {
        if (!hasTime()) return false;
      }
    }
    return true;
  }

  /** Deletes all that is due at once, keys in their last millisecond included. */
  sweep(): void {
    const { databases, gate } = this.#keyspace;
    if (gate.expiryMode !== 'delete') return;
    const { nowMs } = gate.time;
    for (const db of databases) {
      const { ttls } = db.keys;
      for (let index = ttls.size - 1; index >= 0; index--) {
        if (ttls.timeAt(index) > nowMs) continue;
        db.drop(ttls.entryAt(index), 'expired');
        this.#afterEachKey();
      }
      while (db.fieldExpiry.purgeNext(BATCH_FIELDS)) this.#afterEachKey();
    }
  }

  /** Gives keys and hash fields a turn each. Returns whether either has more that is worth deleting now. */
  #workOn(db: Database): boolean {
    const hasStaleKeys = this.#sample(db) > ACCEPTABLE_STALE_PERCENT - (this.effort - 1);
    for (let batch = 0; batch < FIELD_BATCHES; batch++) {
      if (!db.fieldExpiry.purgeNext(BATCH_FIELDS)) return hasStaleKeys;
      this.#afterEachKey();
    }
    return true;
  }

  /** Returns the percentage of sampled keys that had expired. */
  #sample(db: Database): number {
    const { ttls } = db.keys;
    if (ttls.size === 0) {
      this.averageTtlMs[db.index] = 0;
      return 0;
    }
    const { time } = this.#keyspace.gate;
    const { nowMs } = time;
    const count = Math.min(ttls.size, SAMPLE_KEYS + (SAMPLE_KEYS / 4) * (this.effort - 1));
    const takesAll = count === ttls.size;
    let stale = 0;
    let liveTtlMs = 0;
    for (let i = count - 1; i >= 0; i--) {
      const index = takesAll ? i : this.#random.below(ttls.size);
      const ttlMs = Number(ttls.timeAt(index)) - nowMs;
      if (ttlMs >= 0) {
        liveTtlMs += ttlMs;
        continue;
      }
      stale++;
      db.drop(ttls.entryAt(index), 'expired');
      this.#afterEachKey();
    }
    if (stale < count) this.#noteTtl(db, liveTtlMs / (count - stale));
    const percent = (stale * 100) / count;
    this.stalePercent += (percent - this.stalePercent) * SMOOTHING;
    return percent;
  }

  #noteTtl({ index }: Database, ttlMs: number): void {
    const average = this.averageTtlMs[index] || ttlMs;
    this.averageTtlMs[index] = average + (ttlMs - average) * SMOOTHING;
  }
}
