import { Area } from '../../../commands/geo/area.ts';
import { EARTH_RADIUS_METERS } from '../../../commands/geo/sphere.ts';
import type { NumberBuckets } from '../index/number-buckets.ts';
import { nextUp } from '../index/ordered-number.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { Field } from '../schema/definition.ts';
import { And, Everything, Not, Optional } from './logic-matchers.ts';
import type { Matcher, Run } from './matcher.ts';
import type { QueryOptions } from './options.ts';
import type { Proximity } from './proximity.ts';
import { Listed, type ValueSearch, ValuesIn } from './set-matchers.ts';
import { TermPlanner } from './term-planner.ts';
import type { Attributes, Circle, QueryNode } from './tree.ts';
import type { VectorSearch } from './vector-search.ts';

const ADJACENT: Proximity = { slop: 0, isInOrder: true };
const STEPS_PER_NODE = 64;

/** Turns a query's tree into matchers. */
export class Planner {
  readonly terms: TermPlanner;
  readonly #index: SearchIndex;
  readonly #options: QueryOptions;
  readonly #run: Run;
  readonly #vectors: VectorSearch;

  constructor(index: SearchIndex, options: QueryOptions, run: Run, vectors: VectorSearch) {
    this.terms = new TermPlanner(index, options, run);
    this.#index = index;
    this.#options = options;
    this.#run = run;
    this.#vectors = vectors;
  }

  plan(node: QueryNode, isPhonetic?: boolean): Matcher {
    this.#run.limit.spend(STEPS_PER_NODE);
    const matcher = this.#matcherOf(node, node.isPhonetic ?? isPhonetic);
    matcher.weight *= node.weight ?? 1;
    return matcher;
  }

  #matcherOf(node: QueryNode, isPhonetic: boolean | undefined): Matcher {
    const run = this.#run;
    const planAll = (children: readonly QueryNode[]): Matcher[] =>
      children.map((child) => this.plan(child, isPhonetic));
    switch (node.kind) {
      case 'all':
        return new Everything(run);
      case 'nothing':
        return this.terms.anyOf([]);
      case 'text':
        return this.terms.text(node.spelling, node.scope, isPhonetic);
      case 'phrase':
        return new And(run, planAll(node.children), ADJACENT);
      case 'and':
        return new And(run, planAll(node.children), this.#proximityOf(node));
      case 'or':
        return this.terms.anyOf(planAll(node.children));
      case 'not':
        return new Not(run, this.#unmarked(node.child, isPhonetic));
      case 'optional':
        return new Optional(run, this.plan(node.child, isPhonetic));
      case 'tags':
        return this.terms.tags(node.field, node.spellings);
      case 'missing':
        return this.terms.missing(node.field);
      case 'range': {
        const min = node.min.isExclusive ? nextUp(node.min.value) : node.min.value;
        const max = node.max.isExclusive ? -nextUp(-node.max.value) : node.max.value;
        return this.#values(node.field, { ranges: [{ min, max }] });
      }
      case 'circle':
        return this.#values(node.field, cellsIn(node));
      case 'within':
        return new Listed(run, this.#vectors.within(node, node.radius));
    }
  }

  #proximityOf({ slop = this.#options.slop, isInOrder = this.#options.isInOrder }: Attributes): Proximity | undefined {
    return slop >= 0 || isInOrder ? { slop: slop >= 0 ? slop : Infinity, isInOrder } : undefined;
  }

  /** Plans a part whose words are not to be highlighted. */
  #unmarked(node: QueryNode, isPhonetic: boolean | undefined): Matcher {
    const { words } = this.terms;
    this.terms.words = undefined;
    const matcher = this.plan(node, isPhonetic);
    this.terms.words = words;
    return matcher;
  }

  #values({ position, flags }: Field, wanted: Pick<ValueSearch, 'ranges' | 'accepts'>): Matcher {
    // Its documents have their values all the same, to be sorted by.
    if (flags.has('NOINDEX')) return this.terms.anyOf([]);
    const { postings, numbers } = this.#index.contents;
    return new ValuesIn(this.#run, { postings, buckets: numbers.get(position) as NumberBuckets, position, ...wanted });
  }
}

function cellsIn({ centre, radius, unitMeters }: Circle): Pick<ValueSearch, 'ranges' | 'accepts'> {
  const meters = Math.min(radius * unitMeters, 4 * EARTH_RADIUS_METERS);
  const area = new Area(centre, { isBox: false, halfWidthMeters: meters, halfHeightMeters: meters, unitMeters });
  const cells = area.squares().flatMap((square) => area.scoresIn(square) ?? []);
  return {
    ranges: cells.map(({ start, end }) => ({ min: start, max: end - 1 })),
    accepts: (cell) => area.metersTo(cell) >= 0,
  };
}
