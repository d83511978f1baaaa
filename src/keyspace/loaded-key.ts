import { Slice } from '../protocol/slice.ts';
import { NULL } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { Cell } from '../values/cell.ts';
import { embeddedBytesFor, StringType } from '../values/string/string-value.ts';
import type { Value } from '../values/value.ts';
import type { ValueType } from '../values/value-type.ts';
import type { Gate } from './gate.ts';

/** The key that is being read from a file, and belongs to no database yet. One object serves all keys in turn. */
export class LoadedKey {
  readonly #gate: Gate;
  readonly #cell: Cell;
  readonly #name = new Slice();

  constructor(gate: Gate) {
    this.#gate = gate;
    this.#cell = new Cell(gate.store);
  }

  /** That of the latest key, unless it was discarded. */
  get value(): Value | undefined {
    return this.#cell.entry === NULL ? undefined : this.#cell.value;
  }

  get name(): Slice {
    return keyEntry.key(this.#cell.arena, this.#cell.entry, this.#name);
  }

  /** Starts a key with an empty value. */
  begin<V extends Value>(key: Slice, type: ValueType<V>, embeddedBytes = 0): V {
    const cell = this.#cell;
    cell.entry = keyEntry.create(cell.arena, key, type.id, embeddedBytes);
    cell.keyHash = cell.store.hasher.hash(key);
    const value = cell.view(type);
    try {
      value.initialize();
    } catch (error) {
      cell.arena.free(cell.entry);
      throw error;
    }
    cell.isDraft = true;
    return value;
  }

  beginString(key: Slice, bytes: Slice): void {
    this.begin(key, StringType, embeddedBytesFor(bytes)).assign(bytes);
  }

  restoreAccess(idleSeconds: number | undefined, frequency: number | undefined): void {
    this.#gate.access.restore(this.#cell.entry, idleSeconds, frequency);
  }

  /** Gives the key to a new owner. */
  release(): Cell {
    this.#cell.isDraft = false;
    return this.#cell;
  }

  /** Frees the key, unless it was released. */
  discard(): void {
    const cell = this.#cell;
    if (cell.isDraft) this.#gate.reclaimer.reclaimEntry(cell.entry);
    cell.isDraft = false;
    cell.entry = NULL;
  }
}
