import type { Arena } from '../structures/arena/arena.ts';
import type { Pointer } from '../structures/arena/pointer.ts';
import * as hashTable from '../structures/hash-table/hash-table.ts';

/** What a hash table and its entries take, estimated from `samples` of them, or from all if that is 0. */
export function tableBytes(arena: Arena, table: Pointer, samples: number): number {
  let seen = 0;
  let seenBytes = 0;
  const measure = (entry: Pointer): void => {
    seen++;
    seenBytes += arena.sizeOf(entry);
  };
  let cursor = 0;
  do cursor = hashTable.scan(arena, table, cursor, measure);
  while (cursor !== 0 && (samples === 0 || seen < samples));
  const entryBytes = Math.round((seenBytes / Math.max(seen, 1)) * hashTable.size(arena, table));
  return hashTable.overheadBytes(arena, table) + entryBytes;
}
