import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL, type Pointer, wordOffset } from '../../../structures/arena/pointer.ts';
import * as hashTable from '../../../structures/hash-table/hash-table.ts';
import type { Hasher } from '../../../structures/hash-table/hasher.ts';
import * as layout from './document-record.ts';
import { RECORD_SLACK_BYTES } from './name-tree.ts';
import { END, type Numbering } from './numbering.ts';

// The slots are one array by number, of | record, or NULL if the document is gone | length in words |.
const SLOT_WORDS = 2;
const LENGTH = 1;
const MIN_SLOTS = 16;
const RESTAMPED_PER_STEP = 512;

/** The documents of one index, by key and by number. What takes a number may be given that of one which is gone. */
export class Documents {
  count = 0;
  /** The number that the next one gets. */
  end = 1;
  totalLength = 0;
  recordBytes = 0;
  readonly #arena: Arena;
  readonly #hasher: Hasher;
  readonly #numbering: Numbering;
  readonly #key = new Slice();
  readonly #field = new Slice();
  #byKey = NULL;
  #slots = NULL;

  constructor(arena: Arena, hasher: Hasher, numbering: Numbering) {
    this.#arena = arena;
    this.#hasher = hasher;
    this.#numbering = numbering;
  }

  get gapCount(): number {
    return this.end - 1 - this.count;
  }

  get tableBytes(): number {
    if (this.#slots === NULL) return 0;
    return hashTable.overheadBytes(this.#arena, this.#byKey) + this.#arena.sizeOf(this.#slots);
  }

  /** The number of a key's document, or 0. */
  find(key: Slice): number {
    const record = this.count === 0 ? NULL : hashTable.find(this.#arena, this.#byKey, key, this.#hasher.hash(key));
    return record === NULL ? 0 : this.#numberOf(record);
  }

  has(document: number): boolean {
    return this.#recordOf(document) !== NULL;
  }

  /** The first that exists from a number on, or END. */
  firstFrom(start: number): number {
    for (let document = start; document < this.end; document++) if (this.has(document)) return document;
    return END;
  }

  /** Valid until the next call. */
  keyOf(document: number): Slice {
    return layout.keyOf(this.#arena, this.#recordOf(document), this.#key);
  }

  lengthOf(document: number): number {
    return this.#arena.getInt(this.#slots, document * SLOT_WORDS + LENGTH);
  }

  scoreOf(document: number): number {
    return this.#arena.getDouble(this.#recordOf(document), layout.SCORE);
  }

  maxFrequencyOf(document: number): number {
    return this.#arena.getInt(this.#recordOf(document), layout.MAX_FREQUENCY);
  }

  /** Valid until the next call. */
  fieldBytes(document: number, position: number): Slice {
    const record = this.#recordOf(document);
    if (record !== NULL) return layout.fieldBytes(this.#arena, record, position, this.#field);
    return this.#field.point(this.#field.block, 0, 0);
  }

  numbersOf(document: number, position: number): number[] {
    const bytes = this.fieldBytes(document, position);
    const numbers: number[] = [];
    for (let i = 0; i < layout.numberCount(bytes); i++) numbers.push(layout.numberAt(bytes, i));
    return numbers;
  }

  /** How many fields the schema had when it was indexed. */
  fieldCountOf(document: number): number {
    return layout.fieldCount(this.#arena, this.#recordOf(document));
  }

  /** Whether its key has changed since it was indexed. */
  isStale(document: number): boolean {
    return (this.#arena.getInt(this.#recordOf(document), layout.STATE) & layout.STALE_BIT) !== 0;
  }

  markStale(document: number): void {
    const record = this.#recordOf(document);
    this.#arena.setInt(record, layout.STATE, this.#arena.getInt(record, layout.STATE) | layout.STALE_BIT);
  }

  /** For a key that has no document. Returns its number. If memory is refused, nothing changes. */
  add(key: Slice, fields: readonly layout.Kept[], score: number): number {
    const arena = this.#arena;
    this.#makeRoom();
    const record = layout.create(arena, key, fields);
    try {
      // The table of keys may grow.
      arena.demand(RECORD_SLACK_BYTES);
    } catch (error) {
      arena.free(record);
      throw error;
    }
    const document = this.end++;
    this.#stamp(record, document);
    arena.setDouble(record, layout.SCORE, score);
    arena.setPointer(this.#slots, document * SLOT_WORDS, record);
    arena.setInt(this.#slots, document * SLOT_WORDS + LENGTH, 0);
    arena.setInt(record, layout.MAX_FREQUENCY, 0);
    hashTable.add(arena, this.#byKey, record, this.#hasher.hash(key));
    this.count++;
    this.recordBytes += arena.sizeOf(record);
    return document;
  }

  setFrequencies(document: number, length: number, maxFrequency: number): void {
    const whole = (frequency: number): number => Math.min(Math.ceil(frequency), END);
    this.#arena.setInt(this.#slots, document * SLOT_WORDS + LENGTH, whole(length));
    this.#arena.setInt(this.#recordOf(document), layout.MAX_FREQUENCY, whole(maxFrequency));
    this.totalLength += whole(length);
  }

  remove(document: number): void {
    const arena = this.#arena;
    const record = this.#recordOf(document);
    hashTable.remove(arena, this.#byKey, record, this.#hasher.hash(this.keyOf(document)));
    arena.setPointer(this.#slots, document * SLOT_WORDS, NULL);
    this.count--;
    this.totalLength -= this.lengthOf(document);
    this.recordBytes -= arena.sizeOf(record);
    arena.free(record);
  }

  /** Closes the gaps between the numbers, and so starts a generation. `restamp` must follow. */
  renumber(): void {
    const arena = this.#arena;
    const map = arena.allocate(this.end * 4);
    const [slots, slotsAt] = [arena.words(this.#slots), wordOffset(this.#slots)];
    const [numbers, numbersAt] = [arena.words(map), wordOffset(map)];
    let next = 1;
    for (let old = 1; old < this.end; old++) {
      const from = slotsAt + old * SLOT_WORDS;
      numbers[numbersAt + old] = slots[from] === NULL ? -next : next;
      if (slots[from] === NULL) continue;
      slots[slotsAt + next * SLOT_WORDS] = slots[from];
      slots[slotsAt + next++ * SLOT_WORDS + LENGTH] = slots[from + LENGTH];
    }
    this.#numbering.map = map;
    this.#numbering.begin(this.end, next);
    this.end = next;
    const fittingBytes = (2 * next + MIN_SLOTS) * SLOT_WORDS * 4;
    if (fittingBytes < arena.sizeOf(this.#slots)) this.#slots = arena.resize(this.#slots, fittingBytes, fittingBytes);
  }

  /** Tells each record its new number. */
  *restamp(): Walk {
    for (let document = 1, { end } = this; document < end; document++) {
      if (this.has(document)) this.#stamp(this.#recordOf(document), document);
      if (document % RESTAMPED_PER_STEP === 0) yield;
    }
  }

  *compact(): Walk {
    if (this.#slots === NULL) return;
    const arena = this.#arena;
    this.#slots = arena.relocate(this.#slots);
    this.#byKey = arena.relocate(this.#byKey);
    const relocate = (record: Pointer): Pointer => arena.relocateAt(this.#slots, this.#numberOf(record) * SLOT_WORDS);
    let cursor = 0;
    do {
      cursor = hashTable.compact(arena, this.#byKey, cursor, relocate);
      yield;
    } while (cursor !== 0);
  }

  dispose(steps: number): boolean {
    const arena = this.#arena;
    if (this.#slots !== NULL) arena.free(this.#slots);
    this.#slots = NULL;
    if (this.#byKey !== NULL && !hashTable.dispose(arena, this.#byKey, steps, (record) => arena.free(record)))
      return false;
    this.#byKey = NULL;
    return true;
  }

  #recordOf(document: number): Pointer {
    return this.#arena.getPointer(this.#slots, document * SLOT_WORDS);
  }

  #numberOf(record: Pointer): number {
    const number = this.#arena.getInt(record, layout.NUMBER);
    const generation = this.#arena.getInt(record, layout.STATE) & layout.GENERATION_BIT;
    return generation === this.#numbering.generation ? number : this.#numbering.fromOld(number);
  }

  #stamp(record: Pointer, document: number): void {
    const state = this.#arena.getInt(record, layout.STATE) & ~layout.GENERATION_BIT;
    this.#arena.setInt(record, layout.STATE, state | this.#numbering.generation);
    this.#arena.setInt(record, layout.NUMBER, document);
  }

  #makeRoom(): void {
    const arena = this.#arena;
    const usedBytes = this.end * SLOT_WORDS * 4;
    if (this.#byKey === NULL) this.#byKey = hashTable.create(arena, layout.KEY_OFFSET);
    if (this.#slots === NULL) this.#slots = arena.allocate(MIN_SLOTS * SLOT_WORDS * 4);
    else if (usedBytes >= arena.sizeOf(this.#slots)) this.#slots = arena.resize(this.#slots, usedBytes * 2, usedBytes);
  }
}
