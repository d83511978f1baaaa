import type { Slice } from '../protocol/slice.ts';
import type { Value } from '../values/value.ts';
import type { ValueStore } from '../values/value-store.ts';
import type { EventClass } from '../values/value-type.ts';
import { AccessClock } from './access-clock.ts';
import { KeySizes } from './key-sizes.ts';
import { OpenValues } from './open-values.ts';
import { Reclaimer } from './reclaimer.ts';
import { Signal } from './signal.ts';
import { Subkeys } from './subkeys.ts';

/** Data time, which stands still for the length of a command, script or transaction. */
export interface DataTime {
  readonly nowMs: number;
  readonly nowUs: number;
}

/**
 * What becomes of a key whose time is up: a master deletes it; a replica or a paused master hides it
 * but keeps it; and replayed commands see it as live, since their source decides when it ends.
 */
export type ExpiryMode = 'delete' | 'hide' | 'ignore';

/** Asks for a mode other than 'delete' while its condition holds. */
export type ExpiryRule = () => ExpiryMode;

/** What a write may need beyond its arguments, to move, split or convert the small parts of a value. */
const WRITE_SLACK_BYTES = 384 * 1024;

export class KeyspaceStats {
  hits = 0;
  misses = 0;
  expiredKeys = 0;
  expiredFields = 0;
  /** Those of them that no command had asked for. */
  activelyExpiredKeys = 0;
  activelyExpiredFields = 0;
  /** The keys of which compaction has moved something, or nothing. */
  compactedKeys = 0;
  uncompactedKeys = 0;
}

/** What the databases of one server share: the account of every change, and who is told of it. */
export class Gate {
  /** Changes made by commands so far. A command that raises it has an effect. */
  dirty = 0;
  /** How often a key has been opened for editing, or created. While it stands still, commands have changed no key. */
  editCount = 0;
  hasSnapshot = false;
  stats = new KeyspaceStats();
  readonly store: ValueStore;
  readonly time: DataTime;
  readonly access: AccessClock;
  readonly reclaimer: Reclaimer;
  readonly openValues: OpenValues;
  readonly sizes: KeySizes;
  readonly subkeys = new Subkeys();
  readonly expiryRules: ExpiryRule[] = [];

  /** A key was written, deleted or expired: database, key, and the key's hash. */
  readonly keyChanged = new Signal<number, Slice, number>();
  /** A value that was built or taken elsewhere has got a key: database, value, and the key that it had, if any. */
  readonly valuePlaced = new Signal<number, Value, Slice | undefined>();
  /** A keyspace event: database, key, class and name. */
  readonly keyEvent = new Signal<number, Slice, EventClass, string>();
  /** The server deleted a key of its own accord. */
  readonly keyDropped = new Signal<number, Slice, 'expired' | 'evicted'>();
  /** The server is deleting an expired hash field: database, key and field. */
  readonly fieldDropped = new Signal<number, Slice, Slice>();
  /** A database was flushed or swapped, and has other keys now. */
  readonly databaseReplaced = new Signal<number>();
  /** FLUSHDB or FLUSHALL ran, on the databases with these numbers. */
  readonly flushed = new Signal<readonly number[]>();

  constructor(store: ValueStore, time: DataTime) {
    this.store = store;
    this.time = time;
    this.access = new AccessClock(store.arena, store.random);
    this.reclaimer = new Reclaimer(store);
    this.openValues = new OpenValues(store, this.reclaimer);
    this.sizes = new KeySizes(this.openValues);
  }

  /** Takes memory for a write that has not begun, and enough more that the steps' own reservations are granted. */
  reserve(totalBytes: number, largestBytes = totalBytes): boolean {
    return this.store.arena.reserve(totalBytes + WRITE_SLACK_BYTES, largestBytes);
  }

  get expiryMode(): ExpiryMode {
    let strictest: ExpiryMode = 'delete';
    for (const rule of this.expiryRules) {
      const mode = rule();
      if (mode === 'ignore') return mode;
      if (mode === 'hide') strictest = mode;
    }
    return strictest;
  }
}
