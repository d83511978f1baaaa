import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { ChangeWatcher } from '../../structures/arena/change-watcher.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as hashTable from '../../structures/hash-table.ts';
import { Cell, TypeId, type Value, type ValueStore } from '../../values/value.ts';
import { valueIn } from '../../values/value-types.ts';
import type { Reclaimer } from '../reclaimer.ts';
import type { PieceWriter } from './format.ts';
import type { Lane } from './lane.ts';
import { entryWriter, type Piece, piecesOf, tableOf, writePiece } from './pieces.ts';

/** A huge value as it was when it was frozen. */
export interface FrozenValue {
  /** Writes the next piece. Returns false once the value is complete. */
  writeNext(): boolean;
}

interface FrozenTable {
  /** Writes a bucket unless that was done. */
  save(index: number): void;
  /** The key's entry, if the value was deleted meanwhile. */
  orphan: Pointer;
}

/** An allocation that has yet to go out, in chunks. A listpack is one chunk. */
interface Pin {
  readonly piece: Piece;
  readonly chunkBytes: number;
  /** The first chunk that is not out. */
  next: number;
  /** The chunks that had to be copied. */
  copies?: Map<number, Slice>;
  /** The owner has freed the allocation, and it is the snapshot's now. */
  isOrphan: boolean;
}

function chunkOf({ piece: { bytes }, chunkBytes }: Pin, index: number): Slice {
  const start = bytes.start + index * chunkBytes;
  return new Slice(bytes.block, start, Math.min(start + chunkBytes, bytes.end));
}

/** Keeps huge values as they were while commands go on changing them, by saving each piece just before it changes. */
export class Freezer implements ChangeWatcher {
  /** What is held in copies of allocations. */
  heldBytes = 0;
  readonly #arena: Arena;
  readonly #reclaimer: Reclaimer;
  readonly #cell: Cell;
  readonly #chunkBytes: number;
  readonly #tables = new Map<Pointer, FrozenTable>();
  readonly #pins = new Map<Pointer, Pin>();

  constructor(store: ValueStore, reclaimer: Reclaimer, chunkBytes: number) {
    this.#arena = store.arena;
    this.#reclaimer = reclaimer;
    this.#cell = new Cell(store);
    this.#chunkBytes = chunkBytes;
  }

  /** Takes constant time for a hash table, and otherwise a little for each allocation. */
  freeze(value: Value, writer: PieceWriter, lane: Lane): FrozenValue {
    const table = tableOf(value);
    const frozen =
      table === NULL ? this.#freezePieces(value.cell, writer) : this.#freezeTable(value.cell, table, writer, lane);
    this.#watchIfNeeded();
    return frozen;
  }

  /** Lets go of all values. */
  thaw(): void {
    for (const table of [...this.#tables.keys()]) this.#releaseTable(table);
    for (const pin of [...this.#pins.values()]) this.#unpin(pin);
  }

  beforeBucket(table: Pointer, index: number): void {
    this.#tables.get(table)?.save(index);
  }

  beforeChange(allocation: Pointer, start = 0, end = Number.POSITIVE_INFINITY): void {
    const pin = this.#pins.get(allocation);
    if (!pin) return;
    const { chunkBytes, piece } = pin;
    const limit = Math.min(end, piece.bytes.length);
    pin.copies ??= new Map();
    for (let i = Math.max(pin.next, Math.floor(start / chunkBytes)); start < limit && i * chunkBytes < limit; i++) {
      if (pin.copies.has(i)) continue;
      const copy = chunkOf(pin, i).copy();
      pin.copies.set(i, copy);
      this.heldBytes += copy.length;
    }
    if (start === 0 && limit === piece.bytes.length) this.#unpin(pin);
  }

  takesOver(allocation: Pointer): boolean {
    const pin = this.#pins.get(allocation);
    if (pin) pin.isOrphan = true;
    return pin !== undefined;
  }

  #freezeTable(cell: Cell, table: Pointer, writer: PieceWriter, lane: Lane): FrozenValue {
    const writeEntry = entryWriter(cell, writer);
    const bucketCount = hashTable.bucketCount(this.#arena, table);
    // Buckets beyond these can only get entries from buckets that were touched, and so saved.
    const isSaved = new Uint8Array(bucketCount);
    let unsaved = bucketCount;
    const save = (index: number): void => {
      if (index >= bucketCount || isSaved[index] === 1) return;
      isSaved[index] = 1;
      hashTable.visitBucket(this.#arena, table, index, writeEntry);
      lane.cut();
      if (--unsaved === 0) this.#releaseTable(table);
    };
    this.#tables.set(table, { save, orphan: NULL });
    let next = 0;
    return {
      writeNext(): boolean {
        if (unsaved === 0) {
          writer.finish();
          return false;
        }
        save(next++);
        return true;
      },
    };
  }

  #freezePieces(cell: Cell, writer: PieceWriter): FrozenValue {
    const { typeId } = cell;
    const isChunked = typeId === TypeId.string || typeId === TypeId.bloom;
    const pins = piecesOf(cell).map(
      (piece): Pin => ({
        piece,
        chunkBytes: isChunked ? this.#chunkBytes : piece.bytes.length,
        next: 0,
        isOrphan: false,
      }),
    );
    for (const pin of pins) this.#pins.set(pin.piece.pointer, pin);
    pins.reverse();
    return {
      writeNext: (): boolean => {
        const pin = pins.at(-1);
        if (!pin) {
          writer.finish();
          return false;
        }
        const { piece, chunkBytes } = pin;
        const index = pin.next++;
        const copy = pin.copies?.get(index);
        const bytes = copy ?? chunkOf(pin, index);
        if (isChunked) writer.bytes(bytes, index * chunkBytes, piece.bytes.length);
        else writePiece(typeId, { ...piece, bytes }, writer);
        if (pin.copies?.delete(index)) this.heldBytes -= bytes.length;
        if (pin.next * chunkBytes >= piece.bytes.length) this.#unpin(pins.pop() as Pin);
        return true;
      },
    };
  }

  /** A deleted value whose table is frozen stays until it is out. */
  readonly #keepsEntry = (entry: Pointer): boolean => {
    this.#cell.entry = entry;
    const frozen = this.#tables.get(tableOf(valueIn(this.#cell)));
    if (frozen) frozen.orphan = entry;
    return frozen !== undefined;
  };

  #releaseTable(table: Pointer): void {
    const { orphan } = this.#tables.get(table) as FrozenTable;
    this.#tables.delete(table);
    this.#watchIfNeeded();
    if (orphan !== NULL) this.#reclaimer.reclaimEntry(orphan);
  }

  #unpin({ piece, isOrphan }: Pin): void {
    if (!this.#pins.delete(piece.pointer)) return;
    if (isOrphan) this.#arena.free(piece.pointer);
    piece.pointer = NULL;
    this.#watchIfNeeded();
  }

  #watchIfNeeded(): void {
    this.#arena.watcher = this.#tables.size + this.#pins.size > 0 ? this : undefined;
    this.#reclaimer.keepsEntry = this.#tables.size > 0 ? this.#keepsEntry : undefined;
  }
}
