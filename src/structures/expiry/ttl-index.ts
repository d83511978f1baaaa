import type { Int64 } from '../../protocol/integer.ts';
import type { Arena } from '../arena/arena.ts';
import type { Walk } from '../arena/evacuation.ts';
import type { Pointer } from '../arena/pointer.ts';
import * as keyEntry from '../entries/key-entry.ts';

const RECORD_WORDS = 3;
const SEGMENT_BITS = 8;
const SEGMENT_RECORDS = 1 << SEGMENT_BITS;
const SEGMENT_BYTES = SEGMENT_RECORDS * RECORD_WORDS * 4;

function wordOf(index: number): number {
  return (index & (SEGMENT_RECORDS - 1)) * RECORD_WORDS;
}

/**
 * The keys of a database that have a TTL, as an array without gaps of
 *
 *     | entry: 4 bytes | expiry time in Unix ms: 8 bytes |
 *
 * Each entry knows its index, so nothing is hashed, and a random index is a perfectly fair sample.
 */
export class TtlIndex {
  size = 0;
  readonly #arena: Arena;
  readonly #segments: Pointer[] = [];

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get overheadBytes(): number {
    return this.#segments.length * SEGMENT_BYTES;
  }

  entryAt(index: number): Pointer {
    return this.#arena.getPointer(this.#segments[index >> SEGMENT_BITS], wordOf(index));
  }

  timeAt(index: number): Int64 {
    return this.#arena.getInt64(this.#segments[index >> SEGMENT_BITS], wordOf(index) + 1);
  }

  get(entry: Pointer): Int64 | undefined {
    const slot = keyEntry.ttlSlot(this.#arena, entry);
    return slot === 0 ? undefined : this.timeAt(slot - 1);
  }

  set(entry: Pointer, expiresAtMs: Int64): void {
    const slot = keyEntry.ttlSlot(this.#arena, entry);
    if (slot !== 0) return this.#write(slot - 1, entry, expiresAtMs);
    if (this.size === this.#segments.length * SEGMENT_RECORDS) this.#segments.push(this.#arena.allocate(SEGMENT_BYTES));
    this.#write(this.size++, entry, expiresAtMs);
  }

  /** Returns whether the key had a TTL. */
  delete(entry: Pointer): boolean {
    const slot = keyEntry.ttlSlot(this.#arena, entry);
    if (slot === 0) return false;
    const last = --this.size;
    this.#write(slot - 1, this.entryAt(last), this.timeAt(last));
    keyEntry.setTtlSlot(this.#arena, entry, 0);
    if (last % SEGMENT_RECORDS === 0) this.#arena.free(this.#segments.pop() as Pointer);
    return true;
  }

  /** Hands a key's TTL, if it has one, to the entry that replaces it. */
  transfer(oldEntry: Pointer, newEntry: Pointer): void {
    const slot = keyEntry.ttlSlot(this.#arena, oldEntry);
    if (slot !== 0) this.#write(slot - 1, newEntry, this.timeAt(slot - 1));
  }

  *compact(): Walk {
    for (let index = 0; index < this.#segments.length; index++) {
      this.#segments[index] = this.#arena.relocate(this.#segments[index]);
      yield;
    }
  }

  /** Frees up to `steps` segments without touching any entry. Returns true once all are gone. */
  dispose(steps: number): boolean {
    for (const segment of this.#segments.splice(-steps)) this.#arena.free(segment);
    return this.#segments.length === 0;
  }

  #write(index: number, entry: Pointer, expiresAtMs: Int64): void {
    const segment = this.#segments[index >> SEGMENT_BITS];
    this.#arena.setPointer(segment, wordOf(index), entry);
    this.#arena.setInt64(segment, wordOf(index) + 1, expiresAtMs);
    keyEntry.setTtlSlot(this.#arena, entry, index + 1);
  }
}
