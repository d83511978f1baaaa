import { END } from '../index/numbering.ts';
import { Matcher, type Run } from './matcher.ts';
import { areNear, type Proximity, positionsOf, spreadOf } from './proximity.ts';

/** Estimates are first asked for up to this, so that a wide range is never counted beside a rare word. */
const FIRST_ESTIMATE = 512;

export class Everything extends Matcher {
  estimate(): number {
    return this.run.documents.end;
  }

  override score(document: number): number {
    return this.weight * this.run.scorer.ofWord(document, 1, 1);
  }

  protected find(target: number): number {
    return this.run.documents.firstFrom(target);
  }

  protected override test(_document: number): boolean {
    return true;
  }
}

export class Not extends Everything {
  readonly #child: Matcher;

  constructor(run: Run, child: Matcher) {
    super(run);
    this.#child = child;
  }

  override score(): number {
    return 0;
  }

  protected override find(target: number): number {
    let document = super.find(target);
    for (; document !== END && this.#child.has(document); document = super.find(document + 1)) this.run.limit.spend(1);
    return document;
  }

  protected override test(document: number): boolean {
    return !this.#child.has(document);
  }
}

/** Matches everything, and adds to the score of what its child matches. */
export class Optional extends Everything {
  readonly #child: Matcher;

  constructor(run: Run, child: Matcher) {
    super(run);
    this.#child = child;
  }

  override score(document: number): number {
    return this.#child.has(document) ? this.weight * this.#child.score(document) : 0;
  }
}

export class Or extends Matcher {
  readonly #children: readonly Matcher[];

  constructor(run: Run, children: readonly Matcher[]) {
    super(run);
    this.#children = children;
  }

  estimate(enough: number): number {
    let count = 0;
    for (const child of this.#children) if (count < enough) count += child.estimate(enough);
    return count;
  }

  override score(document: number): number {
    let total = 0;
    for (const child of this.#children) {
      const score = child.has(document) ? child.score(document) : 0;
      total = this.run.scorer.takesBest ? Math.max(total, score) : total + score;
    }
    return this.weight * total;
  }

  override addPositions(document: number, positions: number[]): void {
    for (const child of this.#children) if (child.has(document)) child.addPositions(document, positions);
  }

  protected find(target: number): number {
    this.run.limit.spend(this.#children.length);
    let first = END;
    for (const child of this.#children) first = Math.min(first, child.seek(target));
    return first;
  }

  protected override test(document: number): boolean {
    this.run.limit.spend(this.#children.length);
    for (const child of this.#children) if (child.has(document)) return true;
    return false;
  }
}

export class And extends Matcher {
  /** In the query's order. */
  readonly #children: readonly Matcher[];
  readonly #leader: Matcher;
  /** The most selective first. */
  readonly #followers: readonly Matcher[];
  readonly #proximity: Proximity | undefined;

  constructor(run: Run, children: readonly Matcher[], proximity?: Proximity) {
    super(run);
    this.#children = children;
    this.#proximity = proximity;
    [this.#leader, ...this.#followers] = bySelectivity(children);
  }

  estimate(enough: number): number {
    return this.#leader.estimate(enough);
  }

  override score(document: number): number {
    let total = 0;
    for (const child of this.#children) total += child.score(document);
    return this.weight * total;
  }

  override spread(document: number): number {
    return spreadOf(this.#positionsIn(document));
  }

  override addPositions(document: number, positions: number[]): void {
    for (const child of this.#children) child.addPositions(document, positions);
  }

  protected find(target: number): number {
    let document = this.#leader.seek(target);
    while (document !== END && !this.#doOthersAgree(document)) document = this.#leader.seek(document + 1);
    return document;
  }

  protected override test(document: number): boolean {
    return this.#leader.has(document) && this.#doOthersAgree(document);
  }

  #doOthersAgree(document: number): boolean {
    this.run.limit.spend(this.#children.length);
    for (const follower of this.#followers) if (!follower.has(document)) return false;
    return !this.#proximity || areNear(this.#positionsIn(document), this.#proximity);
  }

  #positionsIn(document: number): number[][] {
    const lists = positionsOf(this.#children, document);
    for (const { length } of lists) this.run.limit.spend(length * lists.length);
    return lists;
  }
}

function bySelectivity(matchers: readonly Matcher[]): Matcher[] {
  for (let enough = FIRST_ESTIMATE; ; enough *= 4) {
    const ranked = matchers.map((matcher) => ({ matcher, count: matcher.estimate(enough) }));
    ranked.sort((a, b) => a.count - b.count);
    if (ranked[0].count < enough) return ranked.map(({ matcher }) => matcher);
  }
}
