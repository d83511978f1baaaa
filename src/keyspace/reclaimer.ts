import type { Pointer } from '../structures/arena/pointer.ts';
import { Cell, type ValueStore } from '../values/value.ts';
import { valueIn } from '../values/value-types.ts';
import type { KeyTable } from './key-table.ts';
import { Signal } from './signal.ts';

/** A value of up to this many allocations is freed on the spot. */
const IMMEDIATE_STEPS = 64;
const SLICE_STEPS = 512;

/** Frees what has left the keyspace: small things at once, big ones a slice at a time, so that no command waits. */
export class Reclaimer {
  /** Values that had to wait, and are freed by now. */
  freedObjects = 0;
  /** There is work for `step`. */
  readonly backlogged = new Signal();
  readonly #cell: Cell;
  readonly #entries: Pointer[] = [];
  readonly #tables: KeyTable[] = [];

  constructor(store: ValueStore) {
    this.#cell = new Cell(store);
  }

  get pendingObjects(): number {
    return this.#tables.reduce((sum, table) => sum + table.size, this.#entries.length);
  }

  readonly reclaimEntry = (entry: Pointer): void => {
    if (this.#dispose(entry, IMMEDIATE_STEPS)) return;
    this.#entries.push(entry);
    this.backlogged.emit();
  };

  reclaimTable(table: KeyTable): void {
    if (table.dispose(SLICE_STEPS, this.reclaimEntry)) return;
    this.#tables.push(table);
    this.backlogged.emit();
  }

  /** Frees for some tens of microseconds. Returns false once nothing is left. */
  step(): boolean {
    const entry = this.#entries.at(-1);
    const table = this.#tables.at(-1);
    if (entry !== undefined) {
      if (this.#dispose(entry, SLICE_STEPS)) {
        this.#entries.pop();
        this.freedObjects++;
      }
    } else if (table?.dispose(SLICE_STEPS, this.reclaimEntry)) {
      this.#tables.pop();
      this.freedObjects += table.size;
    }
    return this.#entries.length + this.#tables.length > 0;
  }

  #dispose(entry: Pointer, steps: number): boolean {
    this.#cell.entry = entry;
    if (!valueIn(this.#cell).dispose(steps)) return false;
    this.#cell.arena.free(entry);
    return true;
  }
}
