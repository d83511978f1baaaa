import { CommandError } from '../../../protocol/command-error.ts';
import type { Matches } from '../../vectors/vector-index.ts';
import { shown } from '../arg-reader.ts';
import { numberAt } from '../index/document-record.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { VectorField } from '../index/vector-field.ts';
import type { Run } from './matcher.ts';
import type { VectorQuery } from './tree.ts';

const HEAP_BYTES_PER_DISTANCE = 64;
const HEAP_BYTES_PER_LABEL = 16;
/** Among fewer candidates than this, or than this share of all vectors, each is measured and the answer is exact. */
const FEW_CANDIDATES = 2000;
const FEW_CANDIDATES_SHARE = 1 / 16;

/** The searches by vector of one query. Each gives documents, the nearest first. */
export class VectorSearch {
  /** By the name that the query gives them: the distances of the documents that were found. */
  readonly distances = new Map<string, Map<number, number>>();
  readonly #index: SearchIndex;
  readonly #run: Run;

  constructor(index: SearchIndex, run: Run) {
    this.#index = index;
    this.#run = run;
  }

  within(query: VectorQuery, radius: number): Int32Array {
    const { index } = this.#fieldOf(query);
    const epsilon = query.epsilon ?? query.field.vector?.epsilon;
    this.#run.limit.spend(index?.size ?? 0);
    return this.#documentsIn(query, index?.within(query.blob, radius, epsilon));
  }

  /** Among some documents, or all. */
  nearest(query: VectorQuery, wanted: number, candidates: Iterable<number> | undefined): Int32Array {
    const { index } = this.#fieldOf(query);
    const count = Math.min(wanted, index?.size ?? 0);
    if (!index || count === 0) return this.#documentsIn(query, undefined);
    const ef = query.efRuntime ?? query.field.vector?.efRuntime;
    if (!candidates) return this.#documentsIn(query, index.nearest(query.blob, count, { ef }));
    const labels = this.#labelsOf(candidates, query.field.position);
    if (labels.length < Math.max(FEW_CANDIDATES, index.size * FEW_CANDIDATES_SHARE))
      return this.#documentsIn(query, index.nearestAmong(query.blob, count, labels));
    const isCandidate = new Uint8Array(labels.reduce((max, label) => Math.max(max, label)) + 1);
    for (const label of labels) isCandidate[label] = 1;
    const accepts = (label: number): boolean => isCandidate[label] === 1;
    return this.#documentsIn(query, index.nearest(query.blob, count, { ef, accepts }));
  }

  #fieldOf({ field }: VectorQuery): VectorField {
    return this.#index.contents.vectors.get(field.position) as VectorField;
  }

  #labelsOf(documents: Iterable<number>, position: number): number[] {
    const labels: number[] = [];
    for (const document of documents) {
      const held = this.#run.documents.fieldBytes(document, position);
      this.#run.heap.borrow(HEAP_BYTES_PER_LABEL);
      if (held.length > 0) labels.push(numberAt(held, 0) | 0);
    }
    return labels;
  }

  #documentsIn(query: VectorQuery, matches: Matches | undefined): Int32Array {
    const field = this.#fieldOf(query);
    const documents = matches?.docs.map((label) => field.documentOf(label)) ?? new Int32Array();
    const name = query.distanceName;
    this.#run.heap.borrow(documents.length * (name === undefined ? 4 : HEAP_BYTES_PER_DISTANCE));
    if (name === undefined) return documents;
    if (this.#index.schema.field(name)) throw new CommandError(`Property \`${shown(name)}\` already exists in schema`);
    const distances = new Map<number, number>();
    matches?.distances.forEach((distance, i) => void distances.set(documents[i], distance));
    this.distances.set(name, distances);
    return documents;
  }
}
