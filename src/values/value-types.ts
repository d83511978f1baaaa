import { TYPE_COUNT } from '../structures/entries/key-entry.ts';
import { HashType } from './hash/hash.ts';
import { ListType } from './list/list-value.ts';
import { SetType } from './set/set-value.ts';
import { SortedSetType } from './sorted-set/sorted-set-value.ts';
import { StreamType } from './stream/stream-value.ts';
import { StringType } from './string/string-value.ts';
import type { ValueType } from './value-type.ts';

const CORE_TYPES: readonly ValueType[] = [StringType, ListType, SetType, SortedSetType, HashType, StreamType];

/** The core types and those that features bring, each at the index of its `id`. */
export function typeTable(more: readonly ValueType[] = []): readonly ValueType[] {
  const table: ValueType[] = [];
  for (const type of [...CORE_TYPES, ...more]) {
    const { id, name } = type;
    if (id >= TYPE_COUNT || table[id]) throw new Error(`The type ${name} cannot have the number ${id}`);
    table[id] = type;
  }
  return table;
}
