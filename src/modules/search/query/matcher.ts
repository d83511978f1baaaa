import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import type { Documents } from '../index/documents.ts';
import type { Scored, Scorer } from './scorers.ts';
import type { TimeLimit } from './time-limit.ts';

/** What the matchers of one query share. */
export interface Run {
  readonly documents: Documents;
  readonly scorer: Scorer;
  readonly limit: TimeLimit;
  readonly heap: HeapBudget;
  /** By the number of a text field. */
  readonly weights: Float64Array;
}

/**
 * The documents that one part of a query matches. It is asked about them in ascending order, in two ways: the most
 * selective part of an intersection leads with `seek`, and the others only answer `has`. It may match documents that
 * are gone.
 */
export abstract class Matcher implements Scored {
  /** What `seek` found last. */
  document = 0;
  weight = 1;
  protected readonly run: Run;

  constructor(run: Run) {
    this.run = run;
  }

  /** The first match from a number on, or END. */
  seek(target: number): number {
    if (this.document < target) this.document = this.find(target);
    return this.document;
  }

  has(document: number): boolean {
    return this.document >= document ? this.document === document : this.test(document);
  }

  // These three are for the document that it has just matched.

  score(_document: number): number {
    return this.weight * this.run.scorer.filterScore;
  }

  spread(_document: number): number {
    return 1;
  }

  addPositions(_document: number, _positions: number[]): void {}

  /** At least its number of matches, or anything from `enough` on if they are that many. */
  abstract estimate(enough: number): number;

  protected abstract find(target: number): number;

  protected test(document: number): boolean {
    return this.seek(document) === document;
  }
}
