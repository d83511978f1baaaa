import { Block } from '../../protocol/block.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { byteOffset, NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { mixed } from '../../structures/bits.ts';
import * as hashTable from '../../structures/hash-table/hash-table.ts';
import { writePacked } from '../../structures/strings/packed-string.ts';

// A hash table of entries:
//
//     | the document's number, as a packed string of 4 bytes | count | vector | vector | ...

const COUNT = 2;
const VECTORS = 3;

/** Finds the vectors of a document by its number. */
export class DocumentVectors {
  readonly #arena: Arena;
  readonly #key = new Slice(Block.allocate(4));
  #table: Pointer;
  #entryBytes = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
    this.#table = hashTable.create(arena, 0);
  }

  get size(): number {
    return hashTable.size(this.#arena, this.#table);
  }

  get usedBytes(): number {
    return this.#entryBytes + hashTable.overheadBytes(this.#arena, this.#table);
  }

  of(doc: number): Pointer[] {
    const entry = this.#find(doc);
    const vectors: Pointer[] = [];
    for (let i = 0; i < this.#countIn(entry); i++) vectors.push(this.#arena.getPointer(entry, VECTORS + i));
    return vectors;
  }

  /** What must be reserved for `add`. */
  bytesToAdd(doc: number): number {
    return 4 * (VECTORS + this.#countIn(this.#find(doc)) + 1);
  }

  add(doc: number, vector: Pointer): void {
    const arena = this.#arena;
    const old = this.#find(doc);
    const count = this.#countIn(old);
    const keptBytes = 4 * (VECTORS + count);
    if (old !== NULL) this.#entryBytes -= arena.sizeOf(old);
    const entry = old === NULL ? arena.allocate(keptBytes + 4) : arena.resize(old, keptBytes + 4, keptBytes);
    this.#entryBytes += arena.sizeOf(entry);
    writePacked(arena.block(entry), byteOffset(entry), this.#key);
    arena.setInt(entry, COUNT, count + 1);
    arena.setPointer(entry, VECTORS + count, vector);
    if (old === NULL) hashTable.add(arena, this.#table, entry, mixed(doc));
    else hashTable.replace(arena, this.#table, old, entry, mixed(doc));
  }

  delete(doc: number): void {
    const entry = this.#find(doc);
    if (entry === NULL) return;
    hashTable.remove(this.#arena, this.#table, entry, mixed(doc));
    this.#entryBytes -= this.#arena.sizeOf(entry);
    this.#arena.free(entry);
  }

  *compact(relocate: (vector: Pointer, doc: number) => Pointer): Walk {
    const arena = this.#arena;
    const relocateEntry = (entry: Pointer): Pointer => {
      const doc = arena.block(entry).view.getInt32(byteOffset(entry) + 1, true);
      for (let word = VECTORS; word < VECTORS + this.#countIn(entry); word++)
        arena.setPointer(entry, word, relocate(arena.getPointer(entry, word), doc));
      return arena.relocate(entry);
    };
    this.#table = arena.relocate(this.#table);
    let cursor = 0;
    do {
      cursor = hashTable.compact(arena, this.#table, cursor, relocateEntry);
      yield;
    } while (cursor !== 0);
  }

  dispose(steps: number): boolean {
    return hashTable.dispose(this.#arena, this.#table, steps, (entry) => this.#arena.free(entry));
  }

  #find(doc: number): Pointer {
    this.#key.block.view.setInt32(0, doc, true);
    return hashTable.find(this.#arena, this.#table, this.#key, mixed(doc));
  }

  #countIn(entry: Pointer): number {
    return entry === NULL ? 0 : this.#arena.getInt(entry, COUNT);
  }
}
