import { countOnes } from '../../../structures/bits.ts';
import type { Documents } from '../index/documents.ts';
import type { SearchIndex } from '../index/search-index.ts';

export const SCORERS = [
  ...['BM25STD', 'BM25STD.NORM', 'BM25STD.TANH', 'BM25', 'TFIDF', 'TFIDF.DOCNORM', 'DISMAX', 'DOCSCORE', 'HAMMING'],
] as const;

export type ScorerName = (typeof SCORERS)[number];

const K1 = 1.2;
const B = 0.75;
const OLD_B = 0.5;

export interface ScorerOptions {
  readonly scorer: ScorerName;
  readonly tanhFactor: number;
  readonly payload: string | undefined;
}

/** A whole query, which has just matched the document. */
export interface Scored {
  /** What its words add up to. */
  score(document: number): number;
  /** How far apart they are, from 1. */
  spread(document: number): number;
}

/** Says how well a document fits a query. This one, DISMAX, adds up frequencies; the others refine it. */
export class Scorer {
  /** Of alternatives, only the best counts. */
  readonly takesBest: boolean = true;
  /** What a range or a place adds. */
  readonly filterScore: number = 1;
  protected readonly documents: Documents;
  protected readonly averageLength: number;
  readonly #sharedScore: number | undefined;

  constructor({ contents: { documents }, schema }: SearchIndex) {
    this.documents = documents;
    this.averageLength = documents.totalLength / documents.count;
    this.#sharedScore = schema.scoreAt ? undefined : schema.definition.score;
  }

  /** The worth of a word that so many documents have. */
  rarity(documentCount: number): number {
    return Math.floor(Math.log2(1 + this.documents.count / Math.max(1, documentCount)));
  }

  ofWord(_document: number, _rarity: number, frequency: number): number {
    return frequency;
  }

  ofDocument(document: number, query: Scored): number {
    return query.score(document);
  }

  /** From SCORE or SCORE_FIELD. */
  protected ownScore(document: number): number {
    return this.#sharedScore ?? this.documents.scoreOf(document);
  }
}

class Bm25 extends Scorer {
  override readonly takesBest = false;
  override readonly filterScore = 0;
  /** Brings scores between 0 and 1, if it is set. */
  tanhFactor = 0;

  override rarity(documentCount: number): number {
    return Math.log(1 + (this.documents.count - documentCount + 0.5) / (documentCount + 0.5));
  }

  override ofWord(document: number, rarity: number, frequency: number): number {
    const relativeLength = this.averageLength > 0 ? this.documents.lengthOf(document) / this.averageLength : 1;
    return (rarity * frequency * (K1 + 1)) / (frequency + K1 * (1 - B + B * relativeLength));
  }

  override ofDocument(document: number, query: Scored): number {
    const score = query.score(document) * this.ownScore(document);
    return this.tanhFactor === 0 ? score : Math.tanh(score / this.tanhFactor);
  }
}

/** What Redis called BM25 before it had the standard one. It takes no account of a document's length. */
class OldBm25 extends Scorer {
  override readonly takesBest = false;
  override readonly filterScore = this.ofWord(0, 1, 1);

  override ofWord(_document: number, rarity: number, frequency: number): number {
    return (rarity * frequency) / (frequency + K1 * (1 - OLD_B + OLD_B * this.averageLength));
  }

  override ofDocument(document: number, query: Scored): number {
    return (query.score(document) * this.ownScore(document)) / query.spread(document);
  }
}

class TfIdf extends Scorer {
  override readonly takesBest = false;
  dividesByLength = false;

  override ofWord(_document: number, rarity: number, frequency: number): number {
    return rarity * frequency;
  }

  override ofDocument(document: number, query: Scored): number {
    const norm = this.dividesByLength ? this.documents.lengthOf(document) : this.documents.maxFrequencyOf(document);
    return norm === 0 ? 0 : (query.score(document) * this.ownScore(document)) / norm / query.spread(document);
  }
}

class OwnScore extends Scorer {
  override ofDocument(document: number): number {
    return this.ownScore(document);
  }
}

class Hamming extends Scorer {
  readonly #payloadOf: (document: number) => string | undefined;
  readonly #wanted: string;

  constructor(index: SearchIndex, wanted: string, payloadOf: (document: number) => string | undefined) {
    super(index);
    this.#wanted = wanted;
    this.#payloadOf = payloadOf;
  }

  override ofDocument(document: number): number {
    const payload = this.#payloadOf(document);
    if (!payload || payload.length !== this.#wanted.length) return 0;
    let distance = 0;
    for (let i = 0; i < payload.length; i++) distance += countOnes(payload.charCodeAt(i) ^ this.#wanted.charCodeAt(i));
    return 1 / (1 + distance);
  }
}

export function createScorer(
  index: SearchIndex,
  { scorer, tanhFactor, payload = '' }: ScorerOptions,
  payloadOf: (document: number) => string | undefined,
): Scorer {
  if (scorer.startsWith('BM25STD')) {
    const bm25 = new Bm25(index);
    if (scorer === 'BM25STD.TANH') bm25.tanhFactor = tanhFactor;
    return bm25;
  }
  if (scorer.startsWith('TFIDF')) return Object.assign(new TfIdf(index), { dividesByLength: scorer !== 'TFIDF' });
  if (scorer === 'HAMMING') return new Hamming(index, payload, payloadOf);
  return new (scorer === 'BM25' ? OldBm25 : scorer === 'DOCSCORE' ? OwnScore : Scorer)(index);
}
