import { Slice } from '../protocol/slice.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { Cell } from '../values/cell.ts';
import type { Gate } from './gate.ts';
import type { KeyTable } from './key-table.ts';
import type { Keyspace } from './keyspace.ts';

/** A big value whose parts have yet to move. Its key may be gone by then, or hold something else. */
interface BigValue {
  readonly key: Slice;
  readonly typeId: number;
  readonly walk: Walk;
}

/** Shows the arena every allocation of a keyspace, and follows those that it moves. */
export function* compactKeyspace({ databases, gate, compactions }: Keyspace): Walk {
  // SWAPDB hands a table to another database, and a flush to the reclaimer.
  for (const keys of databases.map((db) => db.keys)) {
    let owner = databases.find((db) => db.keys === keys);
    for (const walk = compactTable(keys, gate); owner && !walk.next().done; ) {
      yield;
      if (owner.keys !== keys) owner = databases.find((db) => db.keys === keys);
    }
  }
  for (const compact of compactions) yield* compact();
}

function* compactTable(keys: KeyTable, gate: Gate): Walk {
  const { store } = gate;
  const { arena, hasher } = store;
  const cell = new Cell(store);
  const name = new Slice();
  const bigValues: BigValue[] = [];
  let movesSeen = 0;
  const compactValue = (entry: Pointer): void => {
    cell.entry = entry;
    const walk = cell.value.compact();
    if (arena.relocations.moves > movesSeen) gate.stats.compactedKeys++;
    else gate.stats.uncompactedKeys++;
    movesSeen = arena.relocations.moves;
    if (walk) bigValues.push({ key: keyEntry.key(arena, entry, name).copy(), typeId: cell.typeId, walk });
  };
  let cursor = 0;
  do {
    movesSeen = arena.relocations.moves;
    cursor = keys.compact(cursor, compactValue);
    yield;
    for (let big = bigValues.pop(); big; big = bigValues.pop()) {
      const hash = hasher.hash(big.key);
      for (;;) {
        cell.entry = keys.find(big.key, hash);
        if (cell.entry === NULL || cell.typeId !== big.typeId || big.walk.next().done) break;
        yield;
      }
    }
  } while (cursor !== 0);
  yield* keys.ttls.compact();
  yield* keys.fieldTtls.compact();
  yield* keys.streams.compact();
}
