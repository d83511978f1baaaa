import type { Call } from '../../engine/dispatch/call.ts';
import { WRONG_TYPE } from '../../protocol/command-error.ts';
import { HEAD, ListType, type ListValue, TAIL } from '../../values/list/list-value.ts';
import { hasType, type ReadOnly } from '../../values/read-only.ts';
import { SetType, type SetValue } from '../../values/set/set-value.ts';
import { SortedSetType, type SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';
import type { Comparison } from '../sort-rows.ts';
import { Column } from './column.ts';
import type { SortOptions } from './options.ts';
import { comparisonOf, firstRows } from './order.ts';

type Source = ReadOnly<ListValue | SetValue | SortedSetValue>;

/** The elements that SORT answers for: these rows of the column, in this order. */
export interface Selection {
  readonly elements: Column;
  readonly rows: Uint32Array;
}

export function select(call: Call, options: SortOptions): Selection {
  const source = sourceOf(call);
  if (!source) return asTheyCome(new Column(0));
  const start = Math.min(options.offset, source.length);
  const end = Math.min(start + options.count, source.length);
  const isSet = hasType(source, SetType);
  if (!options.sorts && !isSet) return asTheyCome(rangeOf(source, start, end, options.isDescending));

  const elements = new Column(source.length);
  source.forEach((element) => void elements.add(element));
  // A set has no order of its own, and what is stored or seen by a script must be the same on every server.
  const needsTotalOrder = isSet && (options.storeIndex !== undefined || call.client.kind === 'script');
  if (!options.sorts && !needsTotalOrder) return asTheyCome(elements, start, end);

  const byWeight = options.sorts ? comparisonOf(call.db, elements, options) : elements.compare;
  const ascending: Comparison = needsTotalOrder ? (a, b) => byWeight(a, b) || elements.compare(a, b) : byWeight;
  const compare: Comparison = options.isDescending ? (a, b) => ascending(b, a) : ascending;
  return { elements, rows: firstRows(elements.length, end, compare).subarray(start) };
}

function sourceOf({ args, db }: Call): Source | undefined {
  const value = db.read(args.at(1));
  if (value === undefined || hasType(value, ListType) || hasType(value, SetType)) return value;
  if (!hasType(value, SortedSetType)) throw WRONG_TYPE;
  // In Redis a sorted set is a skiplist from its first SORT on.
  db.writable(value, SortedSetType).expect(Infinity);
  return value;
}

/** Without sorting, only the elements that are asked for are read. */
function rangeOf(
  source: ReadOnly<ListValue> | ReadOnly<SortedSetValue>,
  start: number,
  end: number,
  isDescending: boolean,
): Column {
  const elements = new Column(end - start);
  if (start === end) return elements;
  const first = isDescending ? source.length - 1 - start : start;
  if (hasType(source, ListType)) {
    const cursor = source.seek(first);
    for (let i = start; i < end; i++, cursor.step(isDescending ? HEAD : TAIL)) elements.add(cursor.read());
  } else {
    const cursor = source.at(first);
    for (let i = start; i < end; i++, cursor.step(isDescending)) elements.add(cursor.member());
  }
  return elements;
}

function asTheyCome(elements: Column, start = 0, end = elements.length): Selection {
  return { elements, rows: new Uint32Array(end - start).map((_, index) => start + index) };
}
