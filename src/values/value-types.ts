import { TYPE_COUNT } from '../structures/entries/key-entry.ts';
import { HashType } from './hash/hash.ts';
import { ListType } from './list/list-value.ts';
import { SetType } from './set/set-value.ts';
import { SortedSetType } from './sorted-set/sorted-set-value.ts';
import { StringType } from './string/string-value.ts';
import type { ValueType } from './value-type.ts';

const CORE_TYPES: readonly ValueType[] = [StringType, ListType, SetType, SortedSetType, HashType];

/** The everyday types and those that features bring. */
export class TypeTable {
  /** Each at the index of its `id`. */
  readonly byId: ValueType[] = [];
  /** Has the features that are still deferred add their types and auxiliary records. */
  readonly installDeferred: () => void;

  constructor(more?: readonly ValueType[], installDeferred = (): void => {}) {
    this.installDeferred = installDeferred;
    this.add(CORE_TYPES);
    this.add(more);
  }

  add(types: readonly ValueType[] = []): void {
    for (const type of types) {
      const { id, name } = type;
      if (id >= TYPE_COUNT || this.byId[id]) throw new Error(`The type ${name} cannot have the number ${id}`);
      this.byId[id] = type;
    }
  }
}
