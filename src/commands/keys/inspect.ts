import type { Database } from '../../keyspace/database.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';

/** Opens a key for a command that asks about it rather than for its value: a hit or a miss, but no use of the key. */
export function inspect(db: Database, key: Slice, raisesMissEvent = true): ReadOnly<Value> | undefined {
  const value = db.peek(key);
  db.usage.countLookup(key, value !== undefined, raisesMissEvent);
  return value;
}
