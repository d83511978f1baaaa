import type { Effects } from '../../engine/effects/effects.ts';
import type { Database } from '../../keyspace/database.ts';
import type { Slice } from '../../protocol/slice.ts';
import { type Hash, HashType } from '../../values/hash/hash.ts';
import { hasType, type ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';

const FIELDS_PER_COMMAND = 512;

/** Redis and Valkey each refuse the other's payload for a hash with field TTLs, but both take it as commands. */
export function lacksCommonPayload(value: ReadOnly<Value>): value is ReadOnly<Hash> & ReadOnly<Value> {
  return hasType(value, HashType) && value.firstExpiryMs !== undefined;
}

/** Propagates a key as it is now, in place of whatever the replicas have under its name. */
export function propagateWhole(
  effects: Effects,
  db: Database,
  key: Slice,
  value: ReadOnly<Value>,
  dump: (value: ReadOnly<Value>) => Slice,
): void {
  const expiresAtMs = db.expiryOf(value);
  if (!lacksCommonPayload(value))
    return effects.also(db.index, ['RESTORE', key, expiresAtMs ?? 0, dump(value), 'REPLACE', 'ABSTTL']);
  effects.also(db.index, ['UNLINK', key]);
  let count = 0;
  value.forEach((field, content) => {
    if (count++ % FIELDS_PER_COMMAND === 0) effects.also(db.index, ['HSET', key]);
    effects.add(field);
    effects.add(content);
  });
  value.forEach((field, _, fieldExpiresAtMs) => {
    if (fieldExpiresAtMs !== undefined)
      effects.also(db.index, ['HPEXPIREAT', key, fieldExpiresAtMs, 'FIELDS', 1, field]);
  });
  if (expiresAtMs !== undefined) effects.also(db.index, ['PEXPIREAT', key, expiresAtMs]);
}
