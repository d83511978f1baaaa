import type { Slice } from '../protocol/slice.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { cellOf } from '../values/cell.ts';
import type { ReadOnly } from '../values/read-only.ts';
import type { Value } from '../values/value.ts';
import type { Database } from './database.ts';
import type { Gate } from './gate.ts';

/** A key's share of its table counts for no more than this, however sparse the table is. */
const MAX_TABLE_SHARE_BYTES = 16;

/** How recently, how often and with how much memory the keys of one database are used. */
export class KeyUsage {
  readonly #db: Database;
  readonly #gate: Gate;

  constructor(db: Database, gate: Gate) {
    this.#db = db;
    this.#gate = gate;
  }

  /** Counts a hit, or a miss, which subscribers hear of. `Database.read` does this by itself. */
  countLookup(key: Slice, isHit: boolean, raisesMissEvent = true): void {
    const gate = this.#gate;
    if (isHit) {
      gate.stats.hits++;
    } else {
      gate.stats.misses++;
      if (raisesMissEvent) gate.keyEvent.emit(this.#db.index, key, 'm', 'keymiss');
    }
  }

  /** Has the rest of the command mark the keys that it opens as used, even for a client that set NO-TOUCH. */
  overrideNoTouch(): void {
    this.#gate.access.isTouching = true;
  }

  idleSeconds(value: ReadOnly<Value>): number {
    return this.#gate.access.idleSecondsOf(value);
  }

  /** The key's logarithmic count of uses, if the policy is LFU. */
  frequency(value: ReadOnly<Value>): number | undefined {
    const { access } = this.#gate;
    return access.countsFrequency ? access.frequencyOf(value) : undefined;
  }

  /** Gives a key the history that it had elsewhere. */
  restore(value: Value, idleSeconds: number | undefined, frequency: number | undefined): void {
    this.#gate.access.restore(cellOf(value).entry, idleSeconds, frequency);
  }

  /** For DEBUG OBJECT. */
  headerOf(value: ReadOnly<Value>): { readonly address: number; readonly accessBits: number } {
    const { arena, entry } = cellOf(value);
    return { address: entry >>> 0, accessBits: keyEntry.access(arena, entry) };
  }

  /** All bytes that a key takes, estimated as `Value.memoryBytes` does. */
  memoryBytes(value: ReadOnly<Value>, samples: number): number {
    const { arena, entry } = cellOf(value);
    const { overheadBytes, size } = this.#db.keys;
    const shareOfTable = Math.min(Math.ceil(overheadBytes / size), MAX_TABLE_SHARE_BYTES);
    return arena.sizeOf(entry) + value.memoryBytes(samples) + shareOfTable;
  }
}
