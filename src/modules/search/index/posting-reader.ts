import { type Block, EMPTY_BLOCK } from '../../../protocol/block.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, type Pointer } from '../../../structures/arena/pointer.ts';
import { END, type Numbering } from './numbering.ts';
import { DIRECTORY, LAST, OPEN_BLOCK, OPEN_BYTES, type Postings, ROW_WORDS } from './postings.ts';
import { COUNT_SHIFT, HAS_MORE, SHORT_FIELDS } from './term-writer.ts';

/** What follows each number in a list: nothing, how often the word is in each field, or also where. */
export type Detail = 'none' | 'counts' | 'positions';

/** Which text fields count, by their `textNumber`. Undefined stands for all. */
export type FieldMask = Uint8Array | undefined;

/** Goes forward through one posting list, which must not change meanwhile. */
export class PostingReader {
  /** The entry that it stands at: 0 before the first, and END after the last. */
  document = 0;
  readonly #arena: Arena;
  readonly #list: Pointer;
  readonly #directory: Pointer;
  readonly #fullCount: number;
  readonly #numbering: Numbering | undefined;
  readonly #hasOccurrences: boolean;
  readonly #hasPositions: boolean;
  #blockIndex = -1;
  /** No entry of this block is beyond it. */
  #blockLast = 0;
  #block: Block = EMPTY_BLOCK;
  #bytes = EMPTY_BLOCK.bytes;
  #at = 0;
  #end = 0;
  #storedNumber = 0;
  #occurrencesAt = 0;
  /** Of the field that `#readGroup` came to last. */
  #field = 0;

  /** Unless it `translates`, it gives a list's numbers as they are stored. */
  constructor(postings: Postings, list: Pointer, detail: Detail, translates = true) {
    this.#arena = postings.arena;
    this.#list = list;
    this.#directory = postings.arena.getPointer(list, DIRECTORY);
    this.#fullCount = postings.fullBlockCount(list);
    this.#numbering = translates && postings.holdsOldNumbers(list) ? postings.numbering : undefined;
    this.#hasOccurrences = detail !== 'none';
    this.#hasPositions = detail === 'positions';
  }

  /** Moves to the first entry from a number on, unless it is there already. The entry's document may be gone. */
  seek(target: number): number {
    if (this.document >= target) return this.document;
    if (this.#blockLast < target) this.#enter(this.#blockWith(target));
    for (;;) {
      if (this.#at === this.#end) {
        if (!this.#enter(this.#blockIndex + 1)) return END;
        continue;
      }
      this.#storedNumber += this.#readVarint();
      if (this.#hasOccurrences) this.#passOccurrences();
      const document = this.#numbering ? this.#numbering.fromOld(this.#storedNumber) : this.#storedNumber;
      if (document < target) continue;
      this.document = document;
      return document;
    }
  }

  occurrences(into: Slice): Slice {
    return into.point(this.#block, this.#occurrencesAt, this.#at);
  }

  isInAnyOf(fields: Uint8Array): boolean {
    const end = this.#at;
    let isIn = false;
    for (this.#at = this.#occurrencesAt; this.#at < end; ) {
      this.#passPositions(this.#readGroup());
      isIn ||= fields[this.#field] !== 0;
    }
    return isIn;
  }

  /** How often the word is in the document, each time by the weight of its field. */
  frequency(weights: Float64Array): number {
    if (!this.#hasOccurrences) return 1;
    const end = this.#at;
    let frequency = 0;
    for (this.#at = this.#occurrencesAt; this.#at < end; ) {
      const count = this.#readGroup();
      this.#passPositions(count);
      frequency += count * weights[this.#field];
    }
    return frequency;
  }

  addPositions(positions: number[], fields: FieldMask): void {
    if (!this.#hasPositions) return;
    const end = this.#at;
    let position = 0;
    for (this.#at = this.#occurrencesAt; this.#at < end; ) {
      for (let left = this.#readGroup(); left > 0; left--) {
        position += this.#readVarint();
        if (fields?.[this.#field] !== 0) positions.push(position);
      }
    }
  }

  #passOccurrences(): void {
    this.#occurrencesAt = this.#at;
    for (let hasMore = true; hasMore; ) {
      hasMore = (this.#bytes[this.#at] & HAS_MORE) !== 0;
      this.#passPositions(this.#readGroup());
    }
  }

  /** Returns how many occurrences the group has. */
  #readGroup(): number {
    const head = this.#readVarint();
    const shortField = head & SHORT_FIELDS;
    this.#field = shortField === SHORT_FIELDS ? this.#readVarint() : shortField;
    return (head >>> COUNT_SHIFT) + 1;
  }

  #passPositions(count: number): void {
    if (!this.#hasPositions) return;
    const bytes = this.#bytes;
    let at = this.#at;
    for (let left = count; left > 0; ) if (bytes[at++] < 0x80) left--;
    this.#at = at;
  }

  #readVarint(): number {
    const bytes = this.#bytes;
    let byte = bytes[this.#at++];
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = bytes[this.#at++];
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  /** The first later block that may hold this number or a greater one. */
  #blockWith(target: number): number {
    let low = this.#blockIndex + 1;
    let high = this.#fullCount + 1;
    // The next block is the likeliest, so it is tried first.
    for (let middle = low; low < high; middle = (low + high) >> 1) {
      if (this.#lastOf(middle) < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #lastOf(blockIndex: number): number {
    const stored = this.#wordOf(blockIndex, LAST);
    return this.#numbering ? Math.abs(this.#numbering.fromOld(stored)) : stored;
  }

  #wordOf(blockIndex: number, word: number): number {
    if (blockIndex === this.#fullCount) return this.#arena.getInt(this.#list, word);
    return this.#arena.getInt(this.#directory, 1 + blockIndex * ROW_WORDS + word);
  }

  /** Returns false if the list has ended. */
  #enter(blockIndex: number): boolean {
    this.#blockIndex = blockIndex;
    if (blockIndex > this.#fullCount || this.#wordOf(blockIndex, OPEN_BYTES) === 0) {
      this.#at = this.#end;
      this.document = END;
      return false;
    }
    const block = this.#wordOf(blockIndex, OPEN_BLOCK) as Pointer;
    this.#block = this.#arena.block(block);
    this.#bytes = this.#block.bytes;
    this.#at = byteOffset(block);
    this.#end = this.#at + this.#wordOf(blockIndex, OPEN_BYTES);
    this.#storedNumber = blockIndex === 0 ? 0 : this.#wordOf(blockIndex - 1, LAST);
    this.#blockLast = this.#lastOf(blockIndex);
    return true;
  }
}
