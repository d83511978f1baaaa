import { lowestBit } from '../../../structures/bits.ts';
import { numberAt, numberCount } from '../index/document-record.ts';
import type { NumberBuckets, Range } from '../index/number-buckets.ts';
import { END } from '../index/numbering.ts';
import { PostingReader } from '../index/posting-reader.ts';
import type { Postings } from '../index/postings.ts';
import { Matcher, type Run } from './matcher.ts';

/** With more numbers than this share of all, marking them is quicker than sorting them. */
const DENSE_SHARE = 1 / 128;

/** Documents that are known in advance. */
export class Listed extends Matcher {
  readonly #documents: Int32Array;
  #at = 0;

  /** It takes over the numbers, which may come in any order and more than once. */
  constructor(run: Run, documents: Int32Array) {
    super(run);
    const { end } = run.documents;
    this.#documents = documents.length > end * DENSE_SHARE ? sortDense(documents, end) : documents.sort();
  }

  estimate(): number {
    return this.#documents.length;
  }

  override score(): number {
    return 0;
  }

  protected find(target: number): number {
    const documents = this.#documents;
    while (this.#at < documents.length && documents[this.#at] < target) this.#at++;
    return this.#at < documents.length ? documents[this.#at] : END;
  }
}

function sortDense(numbers: Int32Array, end: number): Int32Array {
  const marks = new Int32Array((end >> 5) + 1);
  for (let i = 0; i < numbers.length; i++) marks[numbers[i] >> 5] |= 1 << numbers[i];
  let count = 0;
  for (let word = 0; word < marks.length; word++)
    for (let bits = marks[word]; bits !== 0; bits &= bits - 1) numbers[count++] = word * 32 + lowestBit(bits);
  return numbers.subarray(0, count);
}

export interface ValueSearch {
  readonly postings: Postings;
  readonly buckets: NumberBuckets;
  /** Of the field. */
  readonly position: number;
  /** They hold every value that is wanted. */
  readonly ranges: readonly Range[];
  /** Which are wanted, unless that is all in the one range. */
  readonly accepts?: (value: number) => boolean;
}

/** The documents with a value in some ranges. They are gathered only if it leads; otherwise each is looked at. */
export class ValuesIn extends Matcher {
  readonly #search: ValueSearch;
  #gathered: Listed | undefined = undefined;

  constructor(run: Run, search: ValueSearch) {
    super(run);
    this.#search = search;
  }

  estimate(enough: number): number {
    const { postings, buckets, ranges } = this.#search;
    let count = 0;
    for (const range of ranges) {
      buckets.forEachIn(range, (bucket) => {
        this.run.limit.spend(1);
        count += postings.count(bucket);
        return count < enough;
      });
    }
    return count;
  }

  protected find(target: number): number {
    this.#gathered ??= new Listed(this.run, this.#gather());
    return this.#gathered.seek(target);
  }

  protected override test(document: number): boolean {
    const { position, ranges, accepts } = this.#search;
    const values = this.run.documents.fieldBytes(document, position);
    for (let i = numberCount(values) - 1; i >= 0; i--) {
      const value = numberAt(values, i);
      if (accepts ? accepts(value) : value >= ranges[0].min && value <= ranges[0].max) return true;
    }
    return false;
  }

  #gather(): Int32Array {
    const { postings, buckets, ranges, accepts } = this.#search;
    const estimate = this.estimate(Infinity);
    this.run.heap.borrow(estimate * 4);
    const found = new Int32Array(estimate);
    let count = 0;
    for (const range of ranges) {
      buckets.forEachIn(range, (bucket, isWhollyInside) => {
        this.run.limit.spend(postings.count(bucket));
        const reader = new PostingReader(postings, bucket, 'none');
        for (let document = reader.seek(1); document !== END; document = reader.seek(document + 1))
          if ((isWhollyInside && !accepts) || this.test(document)) found[count++] = document;
        return true;
      });
    }
    return found.subarray(0, count);
  }
}
