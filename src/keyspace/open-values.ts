import { NumberList } from '../protocol/number-list.ts';
import type { Pointer } from '../structures/arena/pointer.ts';
import { Cell, UNCOUNTED } from '../values/cell.ts';
import type { ValueStore } from '../values/value-store.ts';
import type { Reclaimer } from './reclaimer.ts';

/** A command that opens more keys than this gets fresh cells for the rest. */
const REUSED_CELLS = 128;

/**
 * What the running command has in hand. Its values stay readable until it ends, even once deleted,
 * and whatever it made but never stored is freed then, so that an error halfway leaks nothing.
 */
export class OpenValues {
  readonly #store: ValueStore;
  readonly #reclaimer: Reclaimer;
  readonly #cells: Cell[] = [];
  #cellsInUse = 0;
  // Counted rather than emptied, since V8 would give up an array's storage each time.
  readonly #drafts: Cell[] = [];
  #draftCount = 0;
  readonly #discarded = new NumberList();

  constructor(store: ValueStore, reclaimer: Reclaimer) {
    this.#store = store;
    this.#reclaimer = reclaimer;
  }

  open(entry: Pointer, keyHash: number): Cell {
    const cell = this.#cellsInUse < this.#cells.length ? this.#cells[this.#cellsInUse++] : this.#newCell();
    cell.entry = entry;
    cell.keyHash = keyHash;
    cell.lengthBin = UNCOUNTED;
    return cell;
  }

  /** Takes charge of a value that is in no database yet. */
  addDraft(cell: Cell): void {
    // A draft that was stored needs no more care, and MSET may store millions.
    if (this.#draftCount > REUSED_CELLS && !this.#drafts[this.#draftCount - 1].isDraft) this.#draftCount--;
    cell.isDraft = true;
    this.#drafts[this.#draftCount++] = cell;
  }

  /** Takes charge of an entry that has left its database. */
  discard(entry: Pointer): void {
    this.#discarded.push(entry);
  }

  /** The keys that the command has opened for writing, as far as their cells are reused. */
  get written(): Cell[] {
    return this.#cells.slice(0, this.#cellsInUse).filter((cell) => !cell.isDraft && cell.lengthBin !== UNCOUNTED);
  }

  /** A command may have opened one key twice, as LMOVE does, and each cell must know how the key is counted now. */
  shareSizes({ entry, lengthBin, countedBytes }: Cell): void {
    for (let i = 0; i < this.#cellsInUse; i++) {
      const cell = this.#cells[i];
      if (cell.entry !== entry) continue;
      cell.lengthBin = lengthBin;
      cell.countedBytes = countedBytes;
    }
  }

  clear(): void {
    this.#cellsInUse = 0;
    if (this.#draftCount + this.#discarded.length > 0) this.#freeLeftovers();
  }

  #freeLeftovers(): void {
    while (this.#draftCount > 0) {
      const cell = this.#drafts[--this.#draftCount];
      if (cell.isDraft) this.#reclaimer.reclaimEntry(cell.entry);
      cell.isDraft = false;
    }
    // Without the `| 0`, V8 would take pointers for doubles from then on, in all the code that handles them.
    while (this.#discarded.length > 0) this.#reclaimer.reclaimEntry((this.#discarded.pop() | 0) as Pointer);
    // What a command with very many keys has grown is not kept.
    if (this.#drafts.length > REUSED_CELLS) this.#drafts.length = 0;
    this.#discarded.clear();
  }

  #newCell(): Cell {
    const cell = new Cell(this.#store);
    if (this.#cells.length < REUSED_CELLS) this.#cellsInUse = this.#cells.push(cell);
    return cell;
  }
}
