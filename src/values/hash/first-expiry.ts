import type { Arena } from '../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import * as timedHash from '../../structures/entries/timed-hash.ts';
import * as expiryHeap from '../../structures/expiry/expiry-heap.ts';
import * as leanPack from '../../structures/packs/lean-pack.ts';
import { TypeId } from '../value-type.ts';
import { TABLE, TIMED } from './encoding.ts';
import { expiryOfTriple } from './listpack-encoding.ts';

// What a database's index needs to know of a key, without opening it.

/** The header of a hash whose fields may have TTLs. NULL for any other key. */
export function timedHeaderOf(arena: Arena, entry: Pointer): Pointer {
  const isTimedHash = keyEntry.type(arena, entry) === TypeId.hash && (keyEntry.encoding(arena, entry) & TIMED) !== 0;
  return isTimedHash ? (keyEntry.value(arena, entry) as Pointer) : NULL;
}

/** When the first of a key's fields expires, if any does. */
export function firstExpiryOf(arena: Arena, entry: Pointer): number | undefined {
  const header = timedHeaderOf(arena, entry);
  if (header === NULL) return undefined;
  if (keyEntry.encoding(arena, entry) & TABLE) return expiryHeap.firstTime(arena, timedHash.heap(arena, header));
  const pack = timedHash.contents(arena, header);
  const first = leanPack.seek(arena, pack, 0);
  return first === leanPack.END ? undefined : expiryOfTriple(arena, pack, first);
}
