import type { Pointer } from '../structures/arena/pointer.ts';
import { Cell } from '../values/cell.ts';
import type { ValueStore } from '../values/value-store.ts';
import type { KeyTable } from './key-table.ts';
import { Signal } from './signal.ts';

/** A value of up to this many allocations is freed on the spot. */
const IMMEDIATE_STEPS = 64;
const SLICE_STEPS = 512;

/** Something beside the keys, such as an index. `dispose` is as a value's. */
export interface Structure {
  dispose(steps: number): boolean;
}

/** Frees what has left the keyspace: small things at once, big ones a slice at a time, so that no command waits. */
export class Reclaimer {
  /** Values that had to wait or were flushed lazily, and are freed by now. */
  freedObjects = 0;
  /** There is work for `step`. */
  readonly backlogged = new Signal();
  /** Lets a snapshot take a value that it still needs, and bring it back later. */
  keepsEntry: ((entry: Pointer) => boolean) | undefined;
  readonly #chores: (() => boolean)[] = [];
  readonly #cell: Cell;
  readonly #entries: Pointer[] = [];
  readonly #tables: KeyTable[] = [];
  readonly #structures: Structure[] = [];
  /** The keys that are still in those tables. */
  #tableKeys = 0;

  constructor(store: ValueStore) {
    this.#cell = new Cell(store);
  }

  get pendingObjects(): number {
    return this.#entries.length + this.#tableKeys;
  }

  get isBusy(): boolean {
    return this.#entries.length + this.#tables.length + this.#structures.length > 0;
  }

  get hasChores(): boolean {
    return this.#chores.length > 0;
  }

  readonly reclaimEntry = (entry: Pointer): void => {
    if (this.keepsEntry?.(entry) || this.#dispose(entry, IMMEDIATE_STEPS)) return;
    this.#entries.push(entry);
    this.backlogged.emit();
  };

  /** Adds other tidying up, as a tiny step that is repeated until it returns false. */
  addChore(step: () => boolean): void {
    this.#chores.push(step);
    this.backlogged.emit();
  }

  finishChores(): void {
    this.#doChores(Number.POSITIVE_INFINITY);
  }

  reclaimTable(table: KeyTable, isLazy = true): void {
    if (table.keeper) return table.keeper.keepFlushed();
    const { freedObjects } = this;
    this.#tableKeys += table.size;
    const isGone = table.dispose(SLICE_STEPS, this.#reclaimKey);
    if (!isLazy) this.freedObjects = freedObjects;
    if (isGone) return;
    this.#tables.push(table);
    this.backlogged.emit();
  }

  reclaimStructure(structure: Structure): void {
    if (structure.dispose(SLICE_STEPS)) return;
    this.#structures.push(structure);
    this.backlogged.emit();
  }

  /** Frees for some tens of microseconds. Returns false once nothing is left. */
  step(): boolean {
    this.#doChores(IMMEDIATE_STEPS);
    const entry = this.#entries.at(-1);
    const table = this.#tables.at(-1);
    if (entry !== undefined) {
      if (this.#dispose(entry, SLICE_STEPS)) {
        this.#entries.pop();
        this.freedObjects++;
      }
    } else if (table) {
      if (table.dispose(SLICE_STEPS, this.#reclaimKey)) this.#tables.pop();
    } else if (this.#structures.at(-1)?.dispose(IMMEDIATE_STEPS)) {
      this.#structures.pop();
    }
    return this.isBusy || this.hasChores;
  }

  #doChores(steps: number): void {
    const chores = this.#chores;
    for (let left = steps; left > 0 && chores.length > 0; left--) if (!chores[chores.length - 1]()) chores.pop();
  }

  readonly #reclaimKey = (entry: Pointer): void => {
    const waiting = this.#entries.length;
    this.#tableKeys--;
    this.reclaimEntry(entry);
    if (this.#entries.length === waiting) this.freedObjects++;
  };

  #dispose(entry: Pointer, steps: number): boolean {
    this.#cell.entry = entry;
    if (!this.#cell.value.dispose(steps)) return false;
    this.#cell.arena.free(entry);
    return true;
  }
}
