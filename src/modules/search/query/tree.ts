import type { Point } from '../../../commands/geo/geohash.ts';
import type { Slice } from '../../../protocol/slice.ts';
import type { Field } from '../schema/definition.ts';

/** What `=> { ... }` may say about a part of a query. */
export interface Attributes {
  weight?: number;
  slop?: number;
  isInOrder?: boolean;
  isPhonetic?: boolean;
  efRuntime?: number;
  epsilon?: number;
  distanceName?: string;
}

/** The text fields that a word may be in. Undefined stands for all. */
export type Scope = readonly Field[] | undefined;

export interface Bound {
  readonly value: number;
  readonly isExclusive: boolean;
}

/** One way to name words or tags. A word is in lower case; a tag is as it was written. */
export type Spelling =
  | { readonly form: 'word' | 'exact' | 'prefix' | 'suffix' | 'infix' | 'wildcard'; readonly text: string }
  | { readonly form: 'fuzzy'; readonly text: string; readonly distance: number };

export interface VectorQuery extends Attributes {
  readonly field: Field;
  readonly blob: Slice;
  /** The name of the parameter that the blob came from. */
  readonly parameter: string;
}

export type QueryNode = Attributes &
  (
    | { readonly kind: 'all' }
    | { readonly kind: 'nothing' }
    | { readonly kind: 'text'; readonly spelling: Spelling; readonly scope: Scope }
    | { readonly kind: 'and' | 'or' | 'phrase'; readonly children: readonly QueryNode[]; readonly scope: Scope }
    | { readonly kind: 'not' | 'optional'; readonly child: QueryNode }
    | { readonly kind: 'tags'; readonly field: Field; readonly spellings: readonly Spelling[] }
    | { readonly kind: 'range'; readonly field: Field; readonly min: Bound; readonly max: Bound }
    | ({ readonly kind: 'circle'; readonly field: Field } & Circle)
    | { readonly kind: 'missing'; readonly field: Field }
    | ({ readonly kind: 'within'; readonly radius: number } & VectorQuery)
  );

export interface Circle {
  readonly centre: Point;
  readonly radius: number;
  readonly unit: string;
  readonly unitMeters: number;
}

export interface QueryTree {
  readonly root: QueryNode;
  /** If this is set, the root only filters the documents among which the nearest are found. */
  readonly nearest: (VectorQuery & { readonly count: number }) | undefined;
}
