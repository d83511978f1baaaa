import type { Arena } from '../../structures/arena/arena.ts';
import type { ChangeWatcher } from '../../structures/arena/change-watcher.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import { StreamValue } from '../../values/stream/stream-value.ts';
import { Cell, TypeId, type Value, type ValueStore } from '../../values/value.ts';
import { valueIn } from '../../values/value-types.ts';
import type { Reclaimer } from '../reclaimer.ts';
import type { PieceWriter } from './format.ts';
import { FrozenList, type NodeWatches } from './frozen-list.ts';
import { freezeStream } from './frozen-stream.ts';
import type { TreeWatches } from './frozen-tree.ts';
import type { Lane } from './lane.ts';
import { entryWriter, piecesOf, tableOf } from './pieces.ts';
import { type Pin, Pins } from './pins.ts';

/** Keeps huge values as they were while commands go on changing them, by saving each piece just before it changes. */
export class Freezer implements ChangeWatcher {
  readonly #arena: Arena;
  readonly #reclaimer: Reclaimer;
  readonly #cell: Cell;
  readonly #chunkBytes: number;
  readonly #pins: Pins;
  /** For each hash table, what writes a bucket unless that was done. */
  readonly #tables = new Map<Pointer, (index: number) => void>();
  readonly #listNodes: NodeWatches = new Map();
  readonly #trees: TreeWatches = new Map();
  /** The tables and streams that must not be freed yet, each with its key's entry once that is deleted. */
  readonly #kept = new Map<Pointer, Pointer>();
  #frozenCount = 0;

  constructor(store: ValueStore, reclaimer: Reclaimer, chunkBytes: number) {
    this.#arena = store.arena;
    this.#reclaimer = reclaimer;
    this.#cell = new Cell(store);
    this.#chunkBytes = chunkBytes;
    this.#pins = new Pins(store.arena);
  }

  /** What is held in copies of allocations. */
  get heldBytes(): number {
    return this.#pins.heldBytes;
  }

  /** Returns a walk that writes the value as it is now, a piece at each step. Its size costs no time here. */
  freeze(value: Value, writer: PieceWriter, lane: Lane): Walk {
    this.#frozenCount++;
    this.#watchIfNeeded();
    return this.#finishAfter(this.#piecesOf(value, writer, lane), writer);
  }

  /** Lets go of all values. */
  thaw(): void {
    this.#frozenCount = 0;
    this.#watchIfNeeded();
    this.#pins.releaseAll();
    for (const root of this.#kept.keys()) this.#letGo(root);
  }

  beforeBucket(table: Pointer, index: number): void {
    this.#tables.get(table)?.(index);
  }

  beforeListNode(node: Pointer): void {
    this.#listNodes.get(node)?.();
  }

  beforeRecord(tree: Pointer, record: Pointer, isNew: boolean): void {
    this.#trees.get(tree)?.(record, isNew);
  }

  beforeChange(allocation: Pointer, start?: number, end?: number): void {
    this.#pins.beforeChange(allocation, start, end);
  }

  takesOver(allocation: Pointer): boolean {
    return this.#pins.takesOver(allocation);
  }

  #piecesOf(value: Value, writer: PieceWriter, lane: Lane): Walk {
    const { cell } = value;
    const table = tableOf(value);
    if (table !== NULL) return this.#freezeTable(cell, table, writer, lane);
    if (cell.typeId === TypeId.list)
      return new FrozenList(this.#arena, cell.pointer, this.#pins, this.#listNodes).write(writer);
    if (value instanceof StreamValue) {
      this.#kept.set(cell.pointer, NULL);
      return this.#letGoAfter(freezeStream(value, writer, this.#pins, this.#trees), cell.pointer);
    }
    const pins = piecesOf(cell).map((piece) => this.#pins.add(piece, this.#chunkBytes));
    return this.#writeChunks(pins, writer);
  }

  #freezeTable(cell: Cell, table: Pointer, writer: PieceWriter, lane: Lane): Walk {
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
      if (--unsaved > 0) return;
      this.#tables.delete(table);
      this.#letGo(table);
    };
    this.#tables.set(table, save);
    this.#kept.set(table, NULL);
    return (function* (): Walk {
      for (let index = 0; unsaved > 0; index++) yield save(index);
    })();
  }

  *#writeChunks(pins: readonly Pin[], writer: PieceWriter): Walk {
    for (const pin of pins) {
      while (this.#pins.writeNext(pin, (chunk, offset) => writer.bytes(chunk, offset, pin.bytes.length))) yield;
      yield;
    }
  }

  *#finishAfter(pieces: Walk, writer: PieceWriter): Walk {
    yield* pieces;
    writer.finish();
    this.#frozenCount--;
    this.#watchIfNeeded();
  }

  *#letGoAfter(pieces: Walk, root: Pointer): Walk {
    yield* pieces;
    this.#letGo(root);
  }

  readonly #keepsEntry = (entry: Pointer): boolean => {
    const cell = this.#cell;
    cell.entry = entry;
    const root = cell.typeId === TypeId.stream ? cell.pointer : tableOf(valueIn(cell));
    if (!this.#kept.has(root)) return false;
    this.#kept.set(root, entry);
    return true;
  };

  #letGo(root: Pointer): void {
    const orphan = this.#kept.get(root) as Pointer;
    this.#kept.delete(root);
    if (orphan !== NULL) this.#reclaimer.reclaimEntry(orphan);
  }

  #watchIfNeeded(): void {
    const isNeeded = this.#frozenCount > 0;
    this.#arena.watcher = isNeeded ? this : undefined;
    this.#reclaimer.keepsEntry = isNeeded ? this.#keepsEntry : undefined;
  }
}
