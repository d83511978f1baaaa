import type { Call } from '../../engine/dispatch/call.ts';
import type { Hash } from '../../values/hash/hash.ts';
import { propagateDeletion, propagateExpiry, propagatePersistence } from './field-effects.ts';

// The steps that commands with a FIELDS list share: each changes a field, and later reports all that changed.

/** Gives an existing field a TTL, or deletes it if that time has passed. */
export function expireField({ args, db }: Call, hash: Hash, index: number, expiresAtMs: number): void {
  if (db.isPast(expiresAtMs)) hash.delete(args.at(index));
  else hash.setExpiry(args.at(index), expiresAtMs);
}

/** Reports a change to the fields at these places among the arguments. */
export function reportFields({ args, db }: Call, hash: Hash, event: string, fields: readonly number[]): void {
  db.subkeys.addArguments(args, fields);
  db.changed(hash, event, fields.length);
}

export function reportExpiry(
  call: Call,
  hash: Hash,
  fields: readonly number[],
  expiresAtMs: number,
  condition?: string,
): void {
  if (fields.length === 0) return;
  if (call.db.isPast(expiresAtMs)) return reportDeletion(call, hash, fields);
  reportFields(call, hash, 'hexpire', fields);
  propagateExpiry(call, fields, expiresAtMs, condition);
}

function reportDeletion(call: Call, hash: Hash, fields: readonly number[]): void {
  if (fields.length === 0) return;
  reportFields(call, hash, 'hdel', fields);
  propagateDeletion(call, fields);
}

export function reportPersistence(call: Call, hash: Hash, fields: readonly number[]): void {
  if (fields.length === 0) return;
  reportFields(call, hash, 'hpersist', fields);
  propagatePersistence(call, fields);
}
