import { Digest } from '../values/digest.ts';
import type { ReadOnly } from '../values/read-only.ts';
import type { Value } from '../values/value.ts';
import { FIRST_MODULE_TYPE_ID } from '../values/value-type.ts';
import type { Database } from './database.ts';

/** Redis has one number for all the types of modules. */
const MODULE_TYPE_NUMBER = 5;

/** Covers a value's type and contents, and whether it has a TTL. */
export function digestValue(db: Database, value: ReadOnly<Value>, digest = new Digest()): Digest {
  value.addTo(digest.mixNumber(value.type.id < FIRST_MODULE_TYPE_ID ? value.type.id : MODULE_TYPE_NUMBER));
  return db.expiryOf(value) === undefined ? digest : digest.xor('!!expire!!');
}

export function digestDatabases(databases: readonly Database[]): Digest {
  const digest = new Digest();
  for (const db of databases) {
    if (db.keys.size === 0) continue;
    digest.mixNumber(db.index);
    db.walk.forEach((key, value) => void digest.xor(digestValue(db, value, new Digest().mix(key))));
  }
  return digest;
}
