import type { Slice } from '../../../protocol/slice.ts';

export type Step =
  | { readonly kind: 'names'; readonly names: readonly Slice[] }
  | { readonly kind: 'indexes'; readonly indexes: readonly number[] }
  | { readonly kind: 'slice'; readonly start: number; readonly end: number; readonly stride: number }
  | { readonly kind: 'filter'; readonly filter: Filter }
  // A descent applies the next step to a value, and to every value inside it.
  | { readonly kind: 'wildcard' | 'descent' };

export type Scalar = null | boolean | number | bigint | Slice;

export type Operand =
  | { readonly kind: 'literal'; readonly value: Scalar }
  | { readonly kind: 'query'; readonly isFromRoot: boolean; readonly steps: readonly Step[] };

export type Operator = '==' | '!=' | '<' | '<=' | '>' | '>=' | '=~';

export type Filter =
  | { readonly kind: 'all' | 'any'; readonly parts: readonly Filter[] }
  | { readonly kind: 'exists'; readonly operand: Operand }
  | { readonly kind: 'comparison'; readonly left: Operand; readonly operator: Operator; readonly right: Operand };

/** A compiled path. It borrows nothing, and serves any document. */
export interface JsonPath {
  /** It does not start with `$`, so commands answer with one value instead of a list. */
  readonly isLegacy: boolean;
  /** None for the root. */
  readonly steps: readonly Step[];
}

export const LEGACY_ROOT: JsonPath = { isLegacy: true, steps: [] };

/** Whether a path names one place, which need not exist yet. */
export function isStatic({ steps }: JsonPath): boolean {
  return steps.every(
    (step) =>
      (step.kind === 'names' && step.names.length === 1) || (step.kind === 'indexes' && step.indexes.length === 1),
  );
}
