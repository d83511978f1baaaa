import type { Value } from './value.ts';
import type { ValueType } from './value-type.ts';

/** What may be asked of a value of any type. */
type CommonReads = 'type' | 'memberTable' | 'encoding' | 'length' | 'isSpent' | 'addTo' | 'memoryBytes';

/**
 * A value as `db.read` gives it: only the members that leave it unchanged. A class names those in one line,
 * which exists only for the compiler:
 *
 *     declare readonly reads: 'has' | 'forEach';
 *
 * A part of a value, such as a consumer group, may have that line too, and is then handed out read-only in turn.
 */
export type ReadOnly<V> = V extends unknown
  ? { readonly [Name in (ReadsOf<V> | CommonReads) & keyof V]: ReadOnlyMember<V[Name]> }
  : never;

type ReadsOf<V> = V extends { readonly reads: infer Names } ? Names : never;

type ReadOnlyMember<M> = M extends (...args: infer Args) => infer Result
  ? (...args: Args) => ReadOnlyResult<Result>
  : ReadOnlyResult<M>;

type ReadOnlyResult<R> = R extends { readonly reads: string }
  ? ReadOnly<R>
  : R extends Generator<infer Part>
    ? Generator<ReadOnlyResult<Part>>
    : R;

/** Narrows a value that was read. `instanceof` would give it back its writing methods. */
export function hasType<V extends Value>(
  value: ReadOnly<Value> | undefined,
  type: ValueType<V>,
): value is ReadOnly<V> & ReadOnly<Value> {
  return value?.type.id === type.id;
}
