import type { Field } from '../schema/definition.ts';
import type { Bound, QueryNode, Scope } from './tree.ts';

/** A part that has only stop words is left out, and is undefined. */
export type Part = QueryNode | undefined;

export function joined(kind: 'and' | 'or' | 'phrase', parts: readonly Part[], scope: Scope): Part {
  const present = parts.filter((part) => part !== undefined);
  if (present.length <= 1) return present[0];
  // A slop is measured over all words of a sequence, whatever their parentheses.
  const isPlain = (part: QueryNode): boolean =>
    (part.weight ?? part.slop ?? part.isInOrder ?? part.isPhonetic) === undefined;
  const children = present.flatMap((part) => (part.kind === kind && isPlain(part) ? part.children : part));
  return { kind, children, scope };
}

export function compared(field: Field, operator: string, value: number): QueryNode {
  const bound: Bound = { value, isExclusive: operator === '!=' || operator.length === 1 };
  const below: QueryNode = { kind: 'range', field, min: { value: -Infinity, isExclusive: false }, max: bound };
  const above: QueryNode = { kind: 'range', field, min: bound, max: { value: Infinity, isExclusive: false } };
  if (operator === '==') return { kind: 'range', field, min: bound, max: bound };
  if (operator === '!=') return { kind: 'or', children: [below, above], scope: undefined };
  return operator.startsWith('<') ? below : above;
}
