import type { Call } from '../../engine/dispatch/call.ts';
import type { FieldRange } from '../../keyspace/field-expiry.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { type ExpiryUnit, expiryAt, invalidExpireTime } from '../expiry-time.ts';

export const FIELDS_SYNTAX = 'FIELDS numfields field [field ...]';

/** The latest time that Redis can store for a field. */
const MAX_EXPIRY_MS = 2 ** 46 - 1;
const NO_FIELDS_KEYWORD = new CommandError('ERR Mandatory argument FIELDS is missing or not at the right position');
const NOT_POSITIVE = new CommandError('ERR Number of fields must be a positive integer');
const COUNT_MISMATCH = new CommandError('ERR The `numfields` parameter must match the number of arguments');

/** Reads "FIELDS numfields ..." to the end of the command. Each field takes `step` arguments. */
export function fieldsAt(args: Args, index: number, badCount = NOT_POSITIVE, step = 1): FieldRange {
  if (!args.is(index, 'fields') || index + 1 >= args.count) throw NO_FIELDS_KEYWORD;
  const first = index + 2;
  if (args.integerIn(index + 1, 1, INT64_MAX, badCount) * step !== args.count - first) throw COUNT_MISMATCH;
  return { first, end: args.count, step };
}

/** The places of the fields among the arguments. */
export function indexesOf({ first, end, step }: FieldRange): number[] {
  const indexes: number[] = [];
  for (let index = first; index < end; index += step) indexes.push(index);
  return indexes;
}

/** Reads an amount of some unit as a field's expiry time, in Unix milliseconds. */
export function fieldExpiryAt(call: Call, index: number, unit: ExpiryUnit): number {
  if (call.args.int64(index) < 0) throw new CommandError('ERR invalid expire time, must be >= 0');
  const atMs = expiryAt(call, index, unit);
  if (atMs > MAX_EXPIRY_MS) throw invalidExpireTime(call);
  return Number(atMs);
}
