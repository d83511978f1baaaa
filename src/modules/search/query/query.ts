import type { Timer } from '../../../engine/host.ts';
import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { Slice } from '../../../protocol/slice.ts';
import { numberAt } from '../index/document-record.ts';
import { END } from '../index/numbering.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { StoredKey } from '../index/stored-key.ts';
import type { Field } from '../schema/definition.ts';
import { And } from './logic-matchers.ts';
import type { Matcher, Run } from './matcher.ts';
import type { QueryOptions } from './options.ts';
import { parseQuery } from './parser.ts';
import { Planner } from './planner.ts';
import { createScorer } from './scorers.ts';
import { Listed } from './set-matchers.ts';
import { TimeLimit } from './time-limit.ts';
import type { QueryTree } from './tree.ts';
import { VectorSearch } from './vector-search.ts';

const STEPS_PER_READ = 32;

/** An index that is up to date, as one caller may see it during one command. */
export interface Access {
  readonly index: SearchIndex;
  /** Which documents the caller may read, unless that is all. */
  readonly permits: ((document: number) => boolean) | undefined;
  readonly nowMs: number;
  readonly heap: HeapBudget;
  readonly timer: Timer;
}

/** One query, parsed and planned, which can then be run once. */
export class Query {
  readonly index: SearchIndex;
  readonly limit: TimeLimit;
  /** The words that it looks for, if it was asked to gather them. */
  readonly words = new Set<string>();
  readonly #access: Access;
  readonly #options: QueryOptions;
  readonly #run: Run;
  readonly #vectors: VectorSearch;
  readonly #planner: Planner;
  readonly #tree: QueryTree;
  readonly #nearest: Int32Array | undefined;
  /** Without KNN it is planned at once, since that finds the words and distances that callers ask about. */
  readonly #root: Matcher | undefined;
  #openDocument = 0;

  constructor(access: Access, text: string, options: QueryOptions, gathersWords = false) {
    const { index, heap, timer } = access;
    this.index = index;
    this.limit = new TimeLimit(timer, options.timeoutMs);
    this.#access = access;
    this.#options = options;
    this.#tree = parseQuery(text, index.schema, options, heap);
    this.#run = {
      documents: index.contents.documents,
      scorer: createScorer(index, options, (document) => this.payloadOf(document)),
      limit: this.limit,
      heap,
      weights: index.indexer.weights,
    };
    this.#vectors = new VectorSearch(index, this.#run);
    this.#planner = new Planner(index, options, this.#run, this.#vectors);
    if (gathersWords) this.#planner.terms.words = this.words;
    const { nearest } = this.#tree;
    const candidates = nearest && !this.#isUnfiltered ? this.#matchesOf(this.#planFilter()) : undefined;
    this.#nearest = nearest && this.#vectors.nearest(nearest, nearest.count, candidates);
    this.#root = nearest ? undefined : this.#plan();
    index.dialects.add(options.dialect);
  }

  /** By name, and then by document: the distances that its vector clauses have found. */
  get distances(): ReadonlyMap<string, ReadonlyMap<number, number>> {
    return this.#vectors.distances;
  }

  count(): number {
    if (this.#isUnfiltered && !this.#nearest) return this.#run.documents.count;
    let count = 0;
    this.forEach(false, () => count++);
    return count;
  }

  /** Visits the matches in the order in which they were indexed, or for KNN the nearest first. */
  forEach(wantsScores: boolean, visit: (document: number, score: number) => void): void {
    if (!this.#nearest) return this.#scan(wantsScores, visit);
    const scores = new Map<number, number>();
    if (wantsScores && this.#tree.root.kind !== 'all')
      this.#scan(true, (document, score) => scores.set(document, score));
    for (const document of this.#nearest) visit(document, scores.get(document) ?? 0);
  }

  /** Valid until the next call. */
  keyOf(document: number): Slice {
    return this.#run.documents.keyOf(document);
  }

  /** Opens a document's key, until that of another is opened. */
  open(document: number): StoredKey {
    const { source, schema } = this.index;
    this.limit.spend(STEPS_PER_READ);
    const { nowMs, heap } = this.#access;
    if (document !== this.#openDocument) source.open(this.keyOf(document), schema.definition.keyType, nowMs, heap);
    this.#openDocument = document;
    return source;
  }

  /** A hash's fields but for its payload, or a JSON document as `$`: in an array if it is `wrapped`. */
  forEachContent(document: number, wrapped: boolean, visit: (name: Slice, value: Slice) => void): void {
    const source = this.open(document);
    const { payloadAt } = this.index.schema;
    const text = source.json?.textOf(source.json.root);
    if (text) visit(Slice.of('$'), wrapped ? Slice.of(`[${source.textOf(text)}]`) : text);
    source.forEachField((name, value) => {
      if (!payloadAt?.bytes.equals(name)) visit(name, value);
    });
  }

  payloadOf(document: number): string | undefined {
    const { payloadAt } = this.index.schema;
    return payloadAt && this.open(document).valueAt(payloadAt, false)?.toString();
  }

  /** A field's value to sort by. Numbers and sortable texts are at hand, and others are read from the key. */
  sortValueOf(document: number, { type, flags, position, location }: Field): string | number | undefined {
    const kept = this.#run.documents.fieldBytes(document, position);
    if (type === 'NUMERIC') return kept.length === 0 ? undefined : numberAt(kept, 0);
    if (!flags.has('SORTABLE') || type === 'GEO' || kept.length === 0)
      return this.open(document).valueAt(location, false)?.toString();
    this.#access.heap.borrow(kept.length);
    return kept.toString().slice(1);
  }

  get #isUnfiltered(): boolean {
    const { filters, keys } = this.#options;
    return this.#tree.root.kind === 'all' && filters.length === 0 && !keys && !this.#access.permits;
  }

  #planFilter(): Matcher {
    const { filters, keys } = this.#options;
    const matchers = [this.#tree.root, ...filters].map((node) => this.#planner.plan(node));
    const named = keys && Int32Array.from(keys, (key) => this.#run.documents.find(Slice.of(key)));
    if (named) matchers.push(new Listed(this.#run, named));
    return matchers.length === 1 ? matchers[0] : new And(this.#run, matchers);
  }

  #plan(): Matcher {
    if (!this.#nearest) return this.#planFilter();
    return new And(this.#run, [new Listed(this.#run, this.#nearest.slice()), this.#planFilter()]);
  }

  #scan(wantsScores: boolean, visit: (document: number, score: number) => void): void {
    const root = this.#root ?? this.#plan();
    const { scorer } = this.#run;
    const divisor = wantsScores && this.#options.scorer === 'BM25STD.NORM' ? this.#bestScore() || 1 : 1;
    for (let document = this.#next(root, 0); document !== END; document = this.#next(root, document))
      visit(document, wantsScores ? scorer.ofDocument(document, root) / divisor : 0);
  }

  #bestScore(): number {
    const root = this.#plan();
    let best = 0;
    for (const document of this.#matchesOf(root)) best = Math.max(best, this.#run.scorer.ofDocument(document, root));
    return best;
  }

  *#matchesOf(root: Matcher): Generator<number> {
    for (let document = this.#next(root, 0); document !== END; document = this.#next(root, document)) yield document;
  }

  #next(root: Matcher, previous: number): number {
    const { permits } = this.#access;
    for (let document = root.seek(previous + 1); ; document = root.seek(document + 1)) {
      this.limit.spend(1);
      if (document === END || (this.#run.documents.has(document) && (!permits || permits(document)))) return document;
    }
  }
}
