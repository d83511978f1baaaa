import type { Block } from '../../../protocol/block.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import type { Numbering } from './numbering.ts';

// A posting list holds the numbers of the documents that have one word, tag or range of values, in ascending order.
// Its header is the start of a record in some tree.
//
//     header:     | open block | its bytes | last number | entries | directory | generation, and the owner's flags |
//     directory:  | count | for each full block: pointer, bytes, last number |
//     entry:      | number, less the one before: varint | for a word, its occurrences: see term-writer.ts |
//
// A list only grows. The numbers of documents that are gone stay in it until a sweep writes it anew.

export const OPEN_BLOCK = 0;
export const OPEN_BYTES = 1;
export const LAST = 2;
const COUNT = 3;
export const DIRECTORY = 4;
export const STATE = 5;
export const HEADER_BYTES = 24;
export const GENERATION_BIT = 1;
/** Full block `i` is described from word `1 + i * ROW_WORDS` on, in the order of a header's first three words. */
export const ROW_WORDS = 3;

const BLOCK_BYTES = 256;
export const MAX_VARINT_BYTES = 5;

/** Returns the offset after it. */
export function writeVarint({ bytes }: Block, start: number, value: number): number {
  let at = start;
  let rest = value;
  for (; rest > 0x7f; rest >>>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

/** Writes, moves and frees the posting lists of one index. */
export class Postings {
  readonly arena: Arena;
  readonly numbering: Numbering;
  /** Totals over all lists. */
  entryCount = 0;
  blockCount = 0;
  bytes = 0;

  constructor(arena: Arena, numbering: Numbering) {
    this.arena = arena;
    this.numbering = numbering;
  }

  /** Entries, with those of documents that are gone. */
  count(list: Pointer): number {
    return this.arena.getInt(list, COUNT);
  }

  holdsOldNumbers(list: Pointer): boolean {
    return (this.arena.getInt(list, STATE) & GENERATION_BIT) !== this.numbering.generation && this.count(list) > 0;
  }

  /** Adds a document, unless it is the last already. If memory is refused, nothing changes. */
  append(list: Pointer, document: number, occurrences?: Slice): void {
    const { arena } = this;
    const count = this.count(list);
    if (count === 0) this.#stamp(list);
    const number = this.holdsOldNumbers(list) ? this.numbering.toOld(document) : document;
    const delta = number - arena.getInt(list, LAST);
    if (delta === 0) return;
    const block = this.#makeRoom(list, (delta > 0x3fff ? MAX_VARINT_BYTES : 2) + (occurrences?.length ?? 0));
    const start = byteOffset(block);
    const at = writeVarint(arena.block(block), start + arena.getInt(list, OPEN_BYTES), delta);
    occurrences?.copyTo(arena.block(block), at);
    arena.setInt(list, OPEN_BYTES, at - start + (occurrences?.length ?? 0));
    arena.setInt(list, LAST, number);
    arena.setInt(list, COUNT, count + 1);
    this.entryCount++;
  }

  /** Gives a list the entries of another, which is left empty. */
  replace(list: Pointer, source: Pointer): void {
    this.clear(list);
    for (let word = OPEN_BLOCK; word < STATE; word++) {
      this.arena.setInt(list, word, this.arena.getInt(source, word));
      this.arena.setInt(source, word, 0);
    }
    this.#stamp(list);
  }

  readonly clear = (list: Pointer): void => {
    const { arena } = this;
    const directory = arena.getPointer(list, DIRECTORY);
    const fullCount = this.fullBlockCount(list);
    for (let i = 0; i < fullCount; i++) this.#free(arena.getPointer(directory, 1 + i * ROW_WORDS));
    this.blockCount -= fullCount + Math.min(1, this.count(list));
    this.entryCount -= this.count(list);
    this.#free(directory);
    this.#free(arena.getPointer(list, OPEN_BLOCK));
    for (let word = OPEN_BLOCK; word < STATE; word++) arena.setInt(list, word, 0);
  };

  readonly relocate = (list: Pointer): void => {
    const { arena } = this;
    if (arena.getPointer(list, OPEN_BLOCK) !== NULL) arena.relocateAt(list, OPEN_BLOCK);
    if (arena.getPointer(list, DIRECTORY) === NULL) return;
    const directory = arena.relocateAt(list, DIRECTORY);
    for (let i = this.fullBlockCount(list) - 1; i >= 0; i--) arena.relocateAt(directory, 1 + i * ROW_WORDS);
  };

  fullBlockCount(list: Pointer): number {
    const directory = this.arena.getPointer(list, DIRECTORY);
    return directory === NULL ? 0 : this.arena.getInt(directory, 0);
  }

  #stamp(list: Pointer): void {
    this.arena.setInt(list, STATE, (this.arena.getInt(list, STATE) & ~GENERATION_BIT) | this.numbering.generation);
  }

  /** Returns the open block, once it has room for so many more bytes. */
  #makeRoom(list: Pointer, bytes: number): Pointer {
    const { arena } = this;
    const block = arena.getPointer(list, OPEN_BLOCK);
    const usedBytes = arena.getInt(list, OPEN_BYTES);
    const neededBytes = usedBytes + bytes;
    if (block !== NULL && neededBytes <= arena.sizeOf(block)) return block;
    if (block !== NULL && neededBytes > BLOCK_BYTES) return this.#openNextBlock(list, bytes);
    const grown = this.#grow(block, Math.max(neededBytes, Math.min(BLOCK_BYTES, usedBytes * 2)), usedBytes);
    if (block === NULL) this.blockCount++;
    arena.setPointer(list, OPEN_BLOCK, grown);
    return grown;
  }

  #openNextBlock(list: Pointer, bytes: number): Pointer {
    const { arena } = this;
    const fullCount = this.fullBlockCount(list);
    const row = 1 + fullCount * ROW_WORDS;
    let directory = arena.getPointer(list, DIRECTORY);
    if (directory === NULL || (row + ROW_WORDS) * 4 > arena.sizeOf(directory)) {
      directory = this.#grow(directory, (row + ROW_WORDS + (row >> 1)) * 4, row * 4);
      arena.setInt(directory, 0, fullCount);
      arena.setPointer(list, DIRECTORY, directory);
    }
    const block = this.#grow(NULL, Math.max(BLOCK_BYTES, bytes), 0);
    for (let word = 0; word < ROW_WORDS; word++) arena.setInt(directory, row + word, arena.getInt(list, word));
    arena.setInt(directory, 0, fullCount + 1);
    arena.setPointer(list, OPEN_BLOCK, block);
    arena.setInt(list, OPEN_BYTES, 0);
    this.blockCount++;
    return block;
  }

  #grow(old: Pointer, bytes: number, keptBytes: number): Pointer {
    const grown = this.arena.allocate(bytes);
    this.bytes += this.arena.sizeOf(grown);
    if (old !== NULL) this.arena.copy(old, grown, keptBytes);
    this.#free(old);
    return grown;
  }

  #free(allocation: Pointer): void {
    if (allocation === NULL) return;
    this.bytes -= this.arena.sizeOf(allocation);
    this.arena.free(allocation);
  }
}
