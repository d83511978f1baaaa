import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { NumberList } from '../../../protocol/number-list.ts';
import type { Pointer } from '../../../structures/arena/pointer.ts';
import { HEADER_BYTES, MAX_VARINT_BYTES, type Postings, writeVarint } from './postings.ts';

// A word's occurrences in a document are a group of varints for each field that has it:
//
//     | count - 1, whether a group follows: 1 bit, field: 3 bits | field, if those bits are all set | positions |
//
// Positions count words through the whole document, and each is stored less the one before.

export const SHORT_FIELDS = 7;
export const HAS_MORE = 8;
export const COUNT_SHIFT = 4;

/** A term's record has one word after its list's header, for its place in `#terms` while a document is written. */
const PLACE = HEADER_BYTES / 4;
export const TERM_BYTES = HEADER_BYTES + 4;

// Rows of `#terms` and `#occurrences`.
const ROW = 3;
const [RECORD, FIRST, LATEST] = [0, 1, 2];
const [FIELD, POSITION, NEXT] = [0, 1, 2];
const NONE = -1;
const KEPT_NUMBERS = 64 * 1024;

/** Gathers the words of one document, and then gives each term one entry. */
export class TermWriter {
  /** After `write`: the sum of the weighted frequencies, and the greatest. */
  length = 0;
  maxFrequency = 0;
  readonly #postings: Postings;
  readonly #terms = new NumberList();
  readonly #occurrences = new NumberList();
  readonly #entry = new ByteBuffer();

  constructor(postings: Postings) {
    this.#postings = postings;
  }

  get wordCount(): number {
    return this.#occurrences.length / ROW;
  }

  begin(): void {
    this.#terms.length = 0;
    this.#occurrences.length = 0;
  }

  add(term: Pointer, field: number, position: number): void {
    const { arena } = this.#postings;
    const terms = this.#terms;
    const occurrences = this.#occurrences;
    const occurrence = occurrences.length;
    occurrences.push(field);
    occurrences.push(position);
    occurrences.push(NONE);
    // The word may be left over from any earlier document, so it is believed only if the row agrees.
    const place = arena.getInt(term, PLACE);
    if (place < terms.length && terms.numbers[place + RECORD] === term) {
      occurrences.numbers[terms.numbers[place + LATEST] + NEXT] = occurrence;
      terms.numbers[place + LATEST] = occurrence;
      return;
    }
    arena.setInt(term, PLACE, terms.length);
    terms.push(term);
    terms.push(occurrence);
    terms.push(occurrence);
  }

  write(document: number, weights: Float64Array, hasPositions: boolean): void {
    const terms = this.#terms;
    const entry = this.#entry;
    this.length = 0;
    this.maxFrequency = 0;
    for (let place = 0; place < terms.length; place += ROW) {
      const frequency = this.#encode(terms.numbers[place + FIRST] | 0, weights, hasPositions);
      this.#postings.append((terms.numbers[place + RECORD] | 0) as Pointer, document, entry.contents());
      this.length += frequency;
      this.maxFrequency = Math.max(this.maxFrequency, frequency);
    }
    if (this.#occurrences.length <= KEPT_NUMBERS) return;
    terms.clear();
    this.#occurrences.clear();
    entry.release();
  }

  /** Returns the term's weighted frequency. */
  #encode(first: number, weights: Float64Array, hasPositions: boolean): number {
    const rows = this.#occurrences.numbers;
    const entry = this.#entry;
    let frequency = 0;
    let position = 0;
    entry.length = 0;
    for (let row = first; row !== NONE; ) {
      const field = rows[row + FIELD] | 0;
      let count = 0;
      let after = row;
      for (; after !== NONE && rows[after + FIELD] === field; after = rows[after + NEXT] | 0) count++;
      entry.reserve((count + 2) * MAX_VARINT_BYTES);
      const head = ((count - 1) << COUNT_SHIFT) | (after === NONE ? 0 : HAS_MORE) | Math.min(field, SHORT_FIELDS);
      let at = writeVarint(entry.block, entry.length, head);
      if (field >= SHORT_FIELDS) at = writeVarint(entry.block, at, field);
      for (; hasPositions && row !== after; row = rows[row + NEXT] | 0) {
        at = writeVarint(entry.block, at, (rows[row + POSITION] - position) | 0);
        position = rows[row + POSITION] | 0;
      }
      entry.length = at;
      frequency += count * weights[field];
      row = after;
    }
    return frequency;
  }
}
