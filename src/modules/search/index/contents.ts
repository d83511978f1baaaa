import { OutOfMemoryError } from '../../../structures/arena/arena.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import type { ValueStore } from '../../../values/value-store.ts';
import type { Field } from '../schema/definition.ts';
import type { Schema } from '../schema/schema.ts';
import { Deadlines } from './deadlines.ts';
import { Documents } from './documents.ts';
import { ListTree } from './list-tree.ts';
import { NumberBuckets } from './number-buckets.ts';
import { END, Numbering } from './numbering.ts';
import { type Detail, PostingReader } from './posting-reader.ts';
import { Postings } from './postings.ts';
import { Sweep, type Sweeping } from './sweep.ts';
import { VectorField } from './vector-field.ts';
import { Vocabulary } from './vocabulary.ts';

/** A sweep starts once the gaps in the numbers are this share of the documents, and so many more. */
const GAP_SHARE = 1 / 4;
const MIN_GAPS = 64;

/** All that an index has in the arena. */
export class Contents {
  readonly documents: Documents;
  readonly deadlines: Deadlines;
  readonly postings: Postings;
  readonly words: Vocabulary;
  /** By a field's name: the documents without it. */
  readonly missing: ListTree;
  // By the position of their field.
  readonly tags = new Map<number, Vocabulary>();
  readonly numbers = new Map<number, NumberBuckets>();
  readonly vectors = new Map<number, VectorField>();
  readonly wordDetail: Detail;
  sweepCount = 0;
  readonly #store: ValueStore;
  readonly #numbering: Numbering;
  #sweep: Sweep | undefined = undefined;
  #sweeping: Sweeping | undefined = undefined;

  constructor(store: ValueStore, schema: Schema) {
    this.#store = store;
    this.#numbering = new Numbering(store.arena);
    this.documents = new Documents(store.arena, store.hasher, this.#numbering);
    this.deadlines = new Deadlines(store.arena);
    this.postings = new Postings(store.arena, this.#numbering);
    this.words = new Vocabulary(this.postings);
    this.missing = new ListTree(this.postings);
    this.wordDetail = schema.definition.flags.has('NOOFFSETS') ? 'counts' : 'positions';
    for (const field of schema.fields) this.addField(field);
  }

  addField({ type, position, vector }: Field): void {
    if (type === 'TAG') this.tags.set(position, new Vocabulary(this.postings));
    else if (vector) this.vectors.set(position, new VectorField(this.#store.arena, vector));
    else if (type !== 'TEXT') this.numbers.set(position, new NumberBuckets(this.postings, this.documents, position));
  }

  /** How many documents of a list exist and are wanted, up to `enough`. */
  countDocuments(list: Pointer, detail: Detail, wants?: (document: number) => boolean, enough = Infinity): number {
    const reader = new PostingReader(this.postings, list, detail);
    let count = 0;
    for (let document = reader.seek(1); document !== END && count < enough; document = reader.seek(document + 1))
      if (this.documents.has(document) && (!wants || wants(document))) count++;
    return count;
  }

  remove(document: number): void {
    for (const [position, field] of this.vectors) field.remove(this.documents.numbersOf(document, position));
    this.documents.remove(document);
  }

  get needsSweep(): boolean {
    const { count, gapCount } = this.documents;
    return this.#sweeping !== undefined || gapCount > (count === 0 ? 0 : count * GAP_SHARE + MIN_GAPS);
  }

  /** Whether writes leave gaps faster than sweeps in the background close them. */
  get isSweepBehind(): boolean {
    return this.documents.gapCount > 2 * (this.documents.count * GAP_SHARE + MIN_GAPS);
  }

  /** Does a small part of a sweep, if one is needed. Returns whether it can go on at once. */
  sweepSome(): boolean {
    if (!this.needsSweep || (!this.#sweeping && !this.#startSweep())) return false;
    return this.#sweeping?.next().value ?? this.needsSweep;
  }

  *compact(): Walk {
    const numbering = this.#numbering;
    if (numbering.map !== NULL) numbering.map = this.#store.arena.relocate(numbering.map);
    this.#sweep?.relocate();
    for (const part of this.#parts()) yield* part.compact();
  }

  dispose(steps: number): boolean {
    this.#endSweep();
    return this.#parts().every((part) => part.dispose(steps));
  }

  #listTrees(): ListTree[] {
    return [this.words, this.missing, ...this.tags.values(), ...this.numbers.values()];
  }

  #parts(): (Documents | Deadlines | ListTree | VectorField)[] {
    return [this.documents, this.deadlines, ...this.#listTrees(), ...this.vectors.values()];
  }

  /** Returns false if memory is refused. */
  #startSweep(): boolean {
    try {
      this.#sweep = new Sweep(this.postings);
      this.documents.renumber();
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      this.#endSweep();
      return false;
    }
    for (const field of this.vectors.values()) field.renumber(this.#numbering);
    this.#sweeping = this.#sweepAll(this.#sweep);
    return true;
  }

  *#sweepAll(sweep: Sweep): Sweeping {
    for (const _ of this.documents.restamp()) yield true;
    for (const tree of this.#listTrees()) yield* sweep.through(tree, tree === this.words ? this.wordDetail : 'none');
    this.sweepCount++;
    this.#endSweep();
  }

  #endSweep(): void {
    this.#sweep?.dispose();
    this.#sweep = undefined;
    this.#sweeping = undefined;
    this.#numbering.end();
  }
}
