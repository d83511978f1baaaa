import { END } from '../index/numbering.ts';
import type { FieldMask, PostingReader } from '../index/posting-reader.ts';
import { Matcher, type Run } from './matcher.ts';

/** The documents in one posting list. */
export class Term extends Matcher {
  /** What the scorer makes of how many they are. */
  rarity = 0;
  readonly #reader: PostingReader;
  readonly #count: number;
  readonly #fields: FieldMask;

  constructor(run: Run, reader: PostingReader, count: number, fields: FieldMask) {
    super(run);
    this.#reader = reader;
    this.#count = count;
    this.#fields = fields;
  }

  get frequency(): number {
    return this.#reader.frequency(this.run.weights);
  }

  estimate(): number {
    return this.#count;
  }

  override score(document: number): number {
    return this.weight * this.run.scorer.ofWord(document, this.rarity, this.frequency);
  }

  override addPositions(_document: number, positions: number[]): void {
    this.#reader.addPositions(positions, this.#fields);
  }

  protected find(target: number): number {
    const reader = this.#reader;
    const fields = this.#fields;
    let document = reader.seek(target);
    if (fields) while (document !== END && !reader.isInAnyOf(fields)) document = reader.seek(document + 1);
    return document;
  }

  protected override test(document: number): boolean {
    return this.#reader.seek(document) === document && (!this.#fields || this.#reader.isInAnyOf(this.#fields));
  }
}

/** The documents in any of two or more posting lists, of which there may be thousands. */
export class AnyTerm extends Matcher {
  /** If this is set, the terms are forms of one word, and are scored together. */
  sharedRarity: number | undefined = undefined;
  /** A binary heap, by the documents that they stand at. */
  readonly #terms: Term[];
  readonly #count: number;

  constructor(run: Run, terms: Term[]) {
    super(run);
    this.#terms = terms;
    this.#count = terms.reduce((count, term) => count + term.estimate(), 0);
  }

  estimate(): number {
    return this.#count;
  }

  override score(document: number): number {
    const { sharedRarity } = this;
    const total = this.#totalFrom(0, document);
    return this.weight * (sharedRarity === undefined ? total : this.run.scorer.ofWord(document, sharedRarity, total));
  }

  override addPositions(document: number, positions: number[], at = 0): void {
    if (this.#terms[at]?.document !== document) return;
    this.#terms[at].addPositions(document, positions);
    this.addPositions(document, positions, 2 * at + 1);
    this.addPositions(document, positions, 2 * at + 2);
  }

  protected find(target: number): number {
    const terms = this.#terms;
    for (let term = terms[0]; term.document < target; term = terms[0]) {
      this.run.limit.spend(1);
      const document = term.seek(target);
      let at = 0;
      for (let child = 1; child < terms.length; at = child, child = 2 * at + 1) {
        if (child + 1 < terms.length && terms[child + 1].document < terms[child].document) child++;
        if (document <= terms[child].document) break;
        terms[at] = terms[child];
      }
      terms[at] = term;
    }
    return terms[0].document;
  }

  /** Of the scores, or else the frequencies, of the terms that have the document. They are the top of the heap. */
  #totalFrom(at: number, document: number): number {
    if (at >= this.#terms.length || this.#terms[at].document !== document) return 0;
    const left = this.#totalFrom(2 * at + 1, document);
    const right = this.#totalFrom(2 * at + 2, document);
    if (this.sharedRarity !== undefined) return this.#terms[at].frequency + left + right;
    const own = this.#terms[at].score(document);
    return this.run.scorer.takesBest ? Math.max(own, left, right) : own + left + right;
  }
}
