import type { Args } from '../protocol/args.ts';
import { Slice } from '../protocol/slice.ts';
import { NULL } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { type Hash, HashType } from '../values/hash/hash.ts';
import { hasType, type ReadOnly } from '../values/read-only.ts';
import type { Database } from './database.ts';
import type { Gate } from './gate.ts';

/** Some of a command's arguments: every `step`-th from `first`, up to but not including `end`. */
export interface FieldRange {
  readonly first: number;
  readonly end: number;
  readonly step: number;
}

/**
 * What becomes of one database's hash fields when their time is up. Deleting them passes the write
 * gate, but counts as no change of the running command's, so a read stays a read.
 *
 * A hash that loses its last field loses its key, and reads as empty until the command ends.
 */
export class FieldExpiry {
  readonly #db: Database;
  readonly #gate: Gate;
  readonly #key = new Slice();

  constructor(db: Database, gate: Gate) {
    this.#db = db;
    this.#gate = gate;
  }

  /** Whether a field with this expiry time must not be shown. */
  hides(expiresAtMs: number | undefined): boolean {
    return expiresAtMs !== undefined && expiresAtMs < this.#gate.time.nowMs && this.#gate.expiryMode !== 'ignore';
  }

  /** Whether any field is past its time. For all other hashes, nothing here needs calling. */
  affects(hash: ReadOnly<Hash>): boolean {
    return this.hides(hash.firstExpiryMs);
  }

  /** Deletes those of the named fields that are past their time, unless reads may only hide them. */
  beforeRead(hash: ReadOnly<Hash>, args: Args, fields: FieldRange): void {
    if (this.#gate.expiryMode === 'delete') this.beforeWrite(hash, args, fields);
  }

  /** A write must find its fields free, so it deletes even those that reads only hide. */
  beforeWrite(hash: ReadOnly<Hash>, args: Args, fields: FieldRange): void {
    const edited = this.#dropNamed(hash, args, fields);
    if (edited) this.#db.changed(edited, 'hexpired', 0);
  }

  /** The same for a write that sets those fields next, unless one exists. Subscribers hear of no deleted key between. */
  beforeRefill(hash: Hash, args: Args, fields: FieldRange): void {
    if (!this.#dropNamed(hash, args, fields)) return;
    if (!hash.isSpent) return this.#db.changed(hash, 'hexpired', 0);
    // On a replica the key does end with its last field, and its TTL with it.
    this.#db.clearExpiry(hash);
    this.#db.notify(hash, 'hexpired');
  }

  /** Deletes up to `maxFields` that are past their time, unless they may only be hidden. */
  purge(hash: ReadOnly<Hash>, maxFields = Number.POSITIVE_INFINITY): void {
    if (!this.affects(hash) || this.#gate.expiryMode !== 'delete') return;
    const edited = this.#db.writable(hash, HashType);
    for (let left = maxFields; left > 0 && this.affects(hash); left--) this.#drop(edited, hash.firstToExpire());
    this.#db.changed(edited, 'hexpired', 0);
  }

  /** Purges the hash whose field has been past its time the longest. Returns false if there is nothing to do. */
  purgeNext(maxFields: number): boolean {
    const { fieldTtls } = this.#db.keys;
    if (fieldTtls.size === 0 || this.#gate.expiryMode !== 'delete') return false;
    const entry = fieldTtls.firstBefore(this.#gate.time.nowMs);
    if (entry === NULL) return false;
    // The lookup may find that the whole key has expired, which serves as well.
    const hash = this.#db.peek(keyEntry.key(this.#gate.store.arena, entry, this.#key));
    if (hasType(hash, HashType)) this.purge(hash, maxFields);
    return true;
  }

  /** Returns the hash if it has lost a field. */
  #dropNamed(hash: ReadOnly<Hash>, args: Args, { first, end, step }: FieldRange): Hash | undefined {
    let edited: Hash | undefined;
    for (let i = first; i < end; i += step) {
      if (!this.hides(hash.expiryOf(args.at(i)))) continue;
      edited ??= this.#db.writable(hash, HashType);
      this.#drop(edited, args.at(i));
    }
    return edited;
  }

  #drop(hash: Hash, field: Slice): void {
    this.#gate.stats.expiredFields++;
    this.#gate.fieldDropped.emit(this.#db.index, this.#db.keyOf(hash), field);
    this.#gate.subkeys.add(field);
    hash.delete(field);
  }
}
