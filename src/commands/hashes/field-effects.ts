import type { Call } from '../../engine/dispatch/call.ts';
import type { Hash } from '../../values/hash/hash.ts';

// Effects on fields, which are given by their places among the arguments.

export function propagateDeletion({ args, effects }: Call, fields: readonly number[]): void {
  for (const index of fields) effects.instead('HDEL', args.at(1), args.at(index));
}

export function propagateExpiry(call: Call, fields: readonly number[], expiresAtMs: number, condition?: string): void {
  call.effects.instead('HPEXPIREAT', call.args.at(1), expiresAtMs);
  if (condition) call.effects.add(condition);
  addFields(call, fields);
}

export function propagatePersistence(call: Call, fields: readonly number[]): void {
  call.effects.instead('HPERSIST', call.args.at(1));
  addFields(call, fields);
}

/** Follows an HSET effect, which would otherwise cost the field its TTL. */
export function propagateKeptTtl(call: Call, hash: Hash, index: number): void {
  const expiresAtMs = hash.expiryOf(call.args.at(index));
  if (expiresAtMs !== undefined) propagateExpiry(call, [index], expiresAtMs);
}

function addFields({ args, effects }: Call, fields: readonly number[]): void {
  effects.add('FIELDS');
  effects.add(fields.length);
  for (const index of fields) effects.add(args.at(index));
}
