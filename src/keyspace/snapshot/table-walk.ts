import type { Arena } from '../../structures/arena/arena.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import type { KeyTable, TableKeeper } from '../key-table.ts';
import type { Reclaimer } from '../reclaimer.ts';

export interface WalkListener {
  /** Whether the walk may save one more key now. */
  hasRoom(): boolean;
  save(walk: TableWalk, entry: Pointer): void;
}

/**
 * Has every key that a table holds at the start saved once: when the walk reaches it, or just before
 * it changes. Flipping the table's mark makes all of them unsaved at a stroke, and later keys get the new mark.
 */
export class TableWalk implements TableKeeper {
  readonly table: KeyTable;
  /** The number that the database had at the start. */
  readonly dbIndex: number;
  keysLeft: number;
  /** Without one, the walk only sets the marks. */
  listener: WalkListener | undefined;
  readonly #arena: Arena;
  readonly #reclaimer: Reclaimer;
  #cursor = 0;
  #isBucketDone = true;
  #isFlushed = false;

  constructor(table: KeyTable, dbIndex: number, arena: Arena, reclaimer: Reclaimer, listener: WalkListener) {
    this.table = table;
    this.dbIndex = dbIndex;
    this.keysLeft = table.size;
    this.listener = listener;
    this.#arena = arena;
    this.#reclaimer = reclaimer;
    table.mark = !table.mark;
    table.keeper = this;
  }

  beforeWrite(entry: Pointer): void {
    const { mark } = this.table;
    if (keyEntry.mark(this.#arena, entry) === mark) return;
    keyEntry.setMark(this.#arena, entry, mark);
    this.keysLeft--;
    this.listener?.save(this, entry);
  }

  keepFlushed(): void {
    this.#isFlushed = true;
  }

  /** Visits one bucket. Returns false, and lets go of the table, once nothing is left to do. */
  step(): boolean {
    if (this.keysLeft > 0 && (this.listener || !this.#isFlushed)) {
      this.#isBucketDone = true;
      const next = this.table.scan(this.#cursor, this.#visit);
      if (this.#isBucketDone) this.#cursor = next;
      return true;
    }
    this.table.keeper = undefined;
    if (this.#isFlushed) this.#reclaimer.reclaimTable(this.table);
    return false;
  }

  readonly #visit = (entry: Pointer): void => {
    if (this.listener?.hasRoom() === false) this.#isBucketDone = false;
    else this.beforeWrite(entry);
  };
}
