import { Slice } from '../../../protocol/slice.ts';
import { OutOfMemoryError } from '../../../structures/arena/arena.ts';
import { Sketch } from '../sketch.ts';

// The first two parts of a top-k list are a heap of k places, with the least count first, and the names in them:
//
//     place:  | fingerprint: 4 | count: 4 | where its name starts: 4 | the name's length plus 1, or 0 if vacant: 4 |
//
// A new name is appended. The names that have dropped out stay until room is needed.

export const HEAP = 0;
export const NAMES = 1;
export const PLACE_BYTES = 16;
export const Place = { fingerprint: 0, count: 4, nameStart: 8, nameSize: 12 } as const;
export const NOWHERE = -1;

const K = 0;
const NAMES_END = 1;
const LIVE_NAME_BYTES = 2;
/** A subclass numbers its fields from here. */
export const LEADER_FIELD_COUNT = 3;

const KEPT_SPARE_BYTES = 64 * 1024;

/** The k items with the highest counts. */
export abstract class Leaders extends Sketch {
  readonly #name = new Slice();

  /** k. */
  get length(): number {
    return this.field(K) | 0;
  }

  countAt(place: number): number {
    return this.#word(place, Place.count);
  }

  /** Valid until the next call. Undefined for a vacant place. */
  nameAt(place: number): Slice | undefined {
    const size = this.#word(place, Place.nameSize);
    if (size === 0) return undefined;
    const { block, start } = this.bytesOf(NAMES);
    const from = start + this.#word(place, Place.nameStart);
    return this.#name.point(block, from, from + size - 1);
  }

  /** The places that count anything, the highest first. */
  ranking(): Uint32Array {
    return Uint32Array.from({ length: this.length }, (_, place) => place)
      .filter((place) => this.countAt(place) > 0)
      .sort((a, b) => this.countAt(b) - this.countAt(a) || a - b);
  }

  /** Takes the memory for names of so many bytes in all, so that storing them cannot fail. */
  makeRoom(nameBytes: number): void {
    if (this.field(NAMES_END) + nameBytes > this.bytesOf(NAMES).length) this.#repack(nameBytes);
  }

  /** Gives back what a large `makeRoom` took in vain. */
  releaseRoom(): void {
    if (this.bytesOf(NAMES).length <= 4 * this.field(LIVE_NAME_BYTES) + KEPT_SPARE_BYTES) return;
    try {
      this.#repack(0);
    } catch (error) {
      // The larger part serves as well.
      if (!(error instanceof OutOfMemoryError)) throw error;
    }
  }

  setScore(place: number, fingerprint: number, count: number): void {
    this.#setWord(place, Place.fingerprint, fingerprint);
    this.#setWord(place, Place.count, count);
  }

  /** There must be room. */
  setName(place: number, name: Slice): void {
    const start = this.field(NAMES_END);
    this.addToField(LIVE_NAME_BYTES, name.length - Math.max(0, this.#word(place, Place.nameSize) - 1));
    this.addToField(NAMES_END, name.length);
    this.overwrite(NAMES, start, name);
    this.#setWord(place, Place.nameStart, start);
    this.#setWord(place, Place.nameSize, name.length + 1);
  }

  protected buildPlaces(k: number): void {
    this.addPart(k * PLACE_BYTES);
    this.addPart(0);
    this.setField(K, k);
  }

  fingerprintAt(place: number): number {
    return this.#word(place, Place.fingerprint) | 0;
  }

  protected placeOf(item: Slice, fingerprint: number): number {
    const { block, start, end } = this.bytesOf(HEAP);
    for (let at = end - PLACE_BYTES; at >= start; at -= PLACE_BYTES) {
      if (block.view.getInt32(at + Place.fingerprint, true) !== fingerprint) continue;
      const place = (at - start) / PLACE_BYTES;
      if (this.nameAt(place)?.equals(item)) return place;
    }
    return NOWHERE;
  }

  /** Gives an item its count, and the lowest place if it has none and deserves one. Returns the name that drops out. */
  protected offer(item: Slice, fingerprint: number, count: number): Slice | undefined {
    if (count < this.countAt(0)) return undefined;
    const held = this.placeOf(item, fingerprint);
    const place = Math.max(held, 0);
    const expelled = held === NOWHERE ? this.nameAt(place) : undefined;
    if (held === NOWHERE) this.setName(place, item);
    this.setScore(place, fingerprint, count);
    this.#sink(this.#rise(place));
    return expelled;
  }

  /** A count can fall, when other items have worn its counters down. */
  #rise(from: number): number {
    let place = from;
    for (; place > 0 && this.countAt(place) < this.countAt((place - 1) >> 1); place = (place - 1) >> 1)
      this.#swap(place, (place - 1) >> 1);
    return place;
  }

  /** Only the first step passes an equal count. That decides which of equal items drops out, and matches Redis. */
  #sink(from: number): void {
    const k = this.length;
    const count = this.countAt(from);
    for (let place = from; 2 * place + 1 < k; ) {
      const left = 2 * place + 1;
      const child = left + 1 < k && this.countAt(left + 1) < this.countAt(left) ? left + 1 : left;
      if (this.countAt(child) > (place === from ? count : count - 1)) return;
      this.#swap(place, child);
      place = child;
    }
  }

  #swap(a: number, b: number): void {
    for (let offset = 0; offset < PLACE_BYTES; offset += 4) {
      const word = this.#word(a, offset);
      this.#setWord(a, offset, this.#word(b, offset));
      this.#setWord(b, offset, word);
    }
  }

  #repack(spareBytes: number): void {
    const liveBytes = this.field(LIVE_NAME_BYTES);
    this.replacePart(NAMES, 2 * liveBytes + spareBytes, (_, fresh) => {
      let end = 0;
      for (let place = 0; place < this.length; place++) {
        const name = this.nameAt(place);
        if (!name) continue;
        name.copyTo(fresh.block, fresh.start + end);
        this.#setWord(place, Place.nameStart, end);
        end += name.length;
      }
    });
    this.setField(NAMES_END, liveBytes);
  }

  #word(place: number, offset: number): number {
    const heap = this.partAt(HEAP);
    return this.arena.block(heap).view.getUint32(this.startOf(heap) + place * PLACE_BYTES + offset, true);
  }

  #setWord(place: number, offset: number, word: number): void {
    const heap = this.partAt(HEAP);
    this.beforeChange(heap, place * PLACE_BYTES + offset, 4);
    this.arena.block(heap).view.setUint32(this.startOf(heap) + place * PLACE_BYTES + offset, word, true);
  }
}
