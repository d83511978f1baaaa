import { cellOf } from '../values/cell.ts';
import type { Keyspace } from './keyspace.ts';

/** Counts all keys anew, and returns whether the sizes that were kept up write by write agree. */
export function hasTrueSizes(keyspace: Keyspace): boolean {
  const { sizes } = keyspace.gate;
  const agree = (a: ArrayLike<number> = [], b: ArrayLike<number> = []): boolean =>
    Array.from(a.length > b.length ? a : b).every((_, index) => (a[index] ?? 0) === (b[index] ?? 0));
  return keyspace.databases.every((db) => {
    const recount = keyspace.newTable();
    db.walk.forEach((_, value) => {
      sizes.add(recount, cellOf(value));
    });
    const [kept, counted] = [db.keys.sizes, recount.sizes];
    if (!agree(kept.byLength, counted.byLength)) return false;
    return !sizes.tracksMemory || (agree(kept.byMemory, counted.byMemory) && agree(kept.slotBytes, counted.slotBytes));
  });
}
