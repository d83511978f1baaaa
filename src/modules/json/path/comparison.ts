import { Slice } from '../../../protocol/slice.ts';
import type { JsonNode } from '../storage/node.ts';
import type { Scalar } from './path.ts';

/** A container stays a node. */
export type Comparable = Scalar | JsonNode;

export function comparableOf(node: JsonNode): Comparable {
  const { kind } = node;
  if (kind === 'string') return node.string();
  if (kind === 'integer' || kind === 'number') return node.exactNumber();
  if (kind === 'boolean') return node.isTrue;
  return kind === 'null' ? null : node;
}

/** Negative, zero or positive; NaN for values that have no order. An integer may equal a float. */
export function compare(a: Comparable, b: Comparable): number {
  if (isNumber(a) && isNumber(b)) return a < b ? -1 : a > b ? 1 : 0;
  if (a instanceof Slice && b instanceof Slice) return a.compare(b);
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  return a === null && b === null ? 0 : Number.NaN;
}

/** Whether two values are the same but for the order of members. Here an integer never equals a float. */
export function areIdentical(a: JsonNode, b: JsonNode, meter?: { spend(steps: number): void }): boolean {
  meter?.spend(1);
  if (a.kind !== b.kind) return false;
  if (!a.isContainer) return compare(comparableOf(a), comparableOf(b)) === 0;
  if (a.count !== b.count) return false;
  for (const mine = a.entries(), theirs = b.entries(); mine.next(); )
    if (!(a.isArray ? theirs.next() : theirs.find(mine.name())) || !areIdentical(mine, theirs, meter)) return false;
  return true;
}

function isNumber(value: Comparable): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}
