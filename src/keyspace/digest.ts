import { Digest } from '../values/digest.ts';
import type { ReadOnly } from '../values/read-only.ts';
import type { Value } from '../values/value.ts';
import type { Database } from './database.ts';

/** Covers a value's type and contents, and whether it has a TTL. */
export function digestValue(db: Database, value: ReadOnly<Value>, digest = new Digest()): Digest {
  value.addTo(digest.mixNumber(value.cell.typeId));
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
