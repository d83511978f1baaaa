import type { Call } from '../../engine/dispatch/call.ts';
import type { Database } from '../../keyspace/database.ts';
import type { FieldRange } from '../../keyspace/field-expiry.ts';
import type { Slice } from '../../protocol/slice.ts';
import { type Hash, HashType } from '../../values/hash/hash.ts';
import type { ReadOnly } from '../../values/read-only.ts';

// Opening a command's hash so that the fields it names are not found once their time is up.

/** The field right after the key. */
const ONE_FIELD: FieldRange = { first: 2, end: 3, step: 1 };

/** A field's value, unless it is missing or past its time. */
export function liveValue(
  { fieldExpiry }: Database,
  hash: ReadOnly<Hash> | undefined,
  field: Slice,
): Slice | undefined {
  return !hash || fieldExpiry.hides(hash.expiryOf(field)) ? undefined : hash.get(field);
}

/** The value of the field right after the key. */
export function readField({ args, db }: Call): Slice | undefined {
  const hash = db.read(args.at(1), HashType);
  if (!hash || !db.fieldExpiry.affects(hash)) return hash?.get(args.at(2));
  db.fieldExpiry.beforeRead(hash, args, ONE_FIELD);
  return liveValue(db, hash, args.at(2));
}

/** An edited hash without those of the fields that are past their time, unless that is the end of it. */
export function withoutExpired({ args, db }: Call, hash: Hash | undefined, fields: FieldRange): Hash | undefined {
  if (!hash || !db.fieldExpiry.affects(hash)) return hash;
  db.fieldExpiry.beforeWrite(hash, args, fields);
  return hash.isSpent ? undefined : hash;
}

/** Opens or creates the hash in order to change the field right after the key. */
export function editField(call: Call): Hash {
  const { args, db } = call;
  return (
    withoutExpired(call, db.editOrCreate(args.at(1), HashType), ONE_FIELD) ?? db.editOrCreate(args.at(1), HashType)
  );
}
