import type { Cell } from './cell.ts';
import { hashLength } from './hash/encoding.ts';
import { listLength } from './list/list-value.ts';
import { setLength } from './set/set-value.ts';
import { sortedSetLength } from './sorted-set/sorted-set-value.ts';
import { stringLength } from './string/string-value.ts';
import { TypeId } from './value-type.ts';

/**
 * A value's `length` straight from its cell, for the common types and encodings, and otherwise undefined. Every write
 * asks twice, and going through the views made HSET a sixth slower.
 */
export function quickLength({ arena, typeId, encoding, pointer: word }: Cell): number | undefined {
  if (typeId === TypeId.string) return stringLength(arena, encoding, word);
  if (typeId === TypeId.hash) return hashLength(arena, encoding, word);
  if (typeId === TypeId.list) return listLength(arena, encoding, word);
  if (typeId === TypeId.zset) return sortedSetLength(arena, encoding, word);
  return typeId === TypeId.set ? setLength(arena, encoding, word) : undefined;
}
