import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { Slice } from '../../../protocol/slice.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import type { Documents } from './documents.ts';
import { ListTree } from './list-tree.ts';
import { SEVERAL_RECORDS_BYTES } from './name-tree.ts';
import { END } from './numbering.ts';
import { writeOrdered } from './ordered-number.ts';
import { PostingReader } from './posting-reader.ts';
import { HEADER_BYTES, type Postings, STATE } from './postings.ts';

// The values of a numeric or geographic field are divided into buckets, each a posting list:
//
//     | list header | least value: 8 | greatest value: 8 | key: where its range starts |
//
// A range ends where the next starts. The values themselves are with their documents. A full bucket is split at its
// median, but a very common value gets a closed bucket to itself, which may grow to any size. The range after such a
// bucket has the same key and one byte more.

const LEAST = HEADER_BYTES / 4;
const GREATEST = LEAST + 2;
const BUCKET_BYTES = HEADER_BYTES + 16;
const CLOSED_BIT = 2;
const FULL_ENTRIES = 256;

export interface Range {
  readonly min: number;
  readonly max: number;
}

interface Entry {
  readonly document: number;
  readonly value: number;
}

export class NumberBuckets extends ListTree {
  readonly #documents: Documents;
  readonly #position: number;
  readonly #key = new ByteBuffer();

  /** `position` is that of the field. */
  constructor(postings: Postings, documents: Documents, position: number) {
    super(postings, BUCKET_BYTES);
    this.#documents = documents;
    this.#position = position;
  }

  /** For a value of the newest document. */
  add(document: number, value: number): void {
    let bucket = this.#bucketFor(value);
    if (!this.#isClosed(bucket) && this.postings.count(bucket) >= FULL_ENTRIES) {
      this.#split(bucket);
      bucket = this.#bucketFor(value);
    }
    this.#put(bucket, document, value);
  }

  /** Shows `visit` the buckets that may have values in a range, until it returns false. */
  forEachIn({ min, max }: Range, visit: (bucket: Pointer, isWhollyInside: boolean) => boolean): void {
    if (!(min <= max)) return;
    const { arena } = this.postings;
    const { lists } = this;
    for (
      let bucket = lists.atOrBefore(this.#keyOf(min)) || lists.first();
      bucket !== NULL;
      bucket = lists.next(bucket)
    ) {
      const [least, greatest] = [arena.getDouble(bucket, LEAST), arena.getDouble(bucket, GREATEST)];
      if (least > max || (greatest >= min && !visit(bucket, least >= min && greatest <= max))) return;
    }
  }

  #keyOf(value: number): Slice {
    writeOrdered(this.#key, value);
    return this.#key.contents();
  }

  #keyAfter(value: number): Slice {
    writeOrdered(this.#key, value);
    this.#key.appendByte(0);
    return this.#key.contents();
  }

  #isClosed(bucket: Pointer): boolean {
    return (this.postings.arena.getInt(bucket, STATE) & CLOSED_BIT) !== 0;
  }

  #bucketFor(value: number): Pointer {
    const bucket = this.lists.atOrBefore(this.#keyOf(value));
    if (bucket === NULL) return this.#create(new Slice(), value);
    const least = this.postings.arena.getDouble(bucket, LEAST);
    return this.#isClosed(bucket) && least !== value ? this.#create(this.#keyAfter(least), value) : bucket;
  }

  #create(key: Slice, firstValue: number): Pointer {
    const bucket = this.lists.create(key);
    for (const word of [LEAST, GREATEST]) this.postings.arena.setDouble(bucket, word, firstValue);
    return bucket;
  }

  #put(bucket: Pointer, document: number, value: number): void {
    const { arena } = this.postings;
    if (value < arena.getDouble(bucket, LEAST)) arena.setDouble(bucket, LEAST, value);
    if (value > arena.getDouble(bucket, GREATEST)) arena.setDouble(bucket, GREATEST, value);
    this.postings.append(bucket, document);
  }

  #split(bucket: Pointer): void {
    const { arena } = this.postings;
    const entries = this.#entriesOf(bucket);
    const median = Float64Array.from(entries, ({ value }) => value).sort()[entries.length >> 1];
    const [below, at, above] = [-1, 0, 1].map((side) =>
      entries.filter(({ value }) => (value === median ? 0 : Math.sign(value - median)) === side),
    );
    const key = this.lists.keyOf(bucket).copy();
    arena.demand(SEVERAL_RECORDS_BYTES);
    this.delete(bucket);
    this.#fill(key, below);
    if (at.length * 4 <= entries.length) {
      this.#fill(
        this.#keyOf(median),
        entries.filter(({ value }) => value >= median),
      );
      return;
    }
    const closed = this.#fill(this.#keyOf(median), at);
    arena.setInt(closed, STATE, arena.getInt(closed, STATE) | CLOSED_BIT);
    this.#fill(this.#keyAfter(median), above);
  }

  #entriesOf(bucket: Pointer): Entry[] {
    const { arena } = this.postings;
    const [least, greatest] = [arena.getDouble(bucket, LEAST), arena.getDouble(bucket, GREATEST)];
    const reader = new PostingReader(this.postings, bucket, 'none');
    const entries: Entry[] = [];
    for (let document = reader.seek(1); document !== END; document = reader.seek(document + 1))
      for (const value of this.#documents.numbersOf(document, this.#position))
        if (value >= least && value <= greatest) entries.push({ document, value });
    return entries;
  }

  #fill(key: Slice, entries: readonly Entry[]): Pointer {
    if (entries.length === 0) return NULL;
    const bucket = this.#create(key, entries[0].value);
    for (const { document, value } of entries) this.#put(bucket, document, value);
    return bucket;
  }
}
