import { BloomType } from './bloom-filter.ts';
import { HashType } from './hash/hash.ts';
import { ListType } from './list-value.ts';
import { SetType } from './set/set-value.ts';
import { SortedSetType } from './sorted-set/sorted-set-value.ts';
import { StreamType } from './stream/stream-value.ts';
import { StringType } from './string-value.ts';
import type { Cell, Value, ValueType } from './value.ts';

export const VALUE_TYPES: readonly ValueType[] = [
  StringType,
  BloomType,
  HashType,
  SetType,
  SortedSetType,
  ListType,
  StreamType,
];

const TYPES_BY_ID: ValueType[] = [];
for (const type of VALUE_TYPES) TYPES_BY_ID[type.id] = type;

export function typeOf(cell: Cell): ValueType {
  return TYPES_BY_ID[cell.typeId];
}

/** Whatever value a cell holds. */
export function valueIn(cell: Cell): Value {
  return cell.view(typeOf(cell));
}
