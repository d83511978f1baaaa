import { INT32_MAX } from '../../engine/config/core-settings.ts';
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
const FIELDS_TWICE = new CommandError('ERR FIELDS keyword specified multiple times');
const NO_FIELDS = new CommandError('ERR missing FIELDS argument');
export const TOO_FEW_ARGUMENTS = new CommandError('ERR wrong number of arguments');
const COUNT_MISMATCH = new CommandError('ERR The `numfields` parameter must match the number of arguments');

/** Reads "FIELDS numfields field ..." from after the key to the end of the command. */
export function fieldsAfterKey(args: Args): FieldRange {
  if (!args.is(2, 'fields')) throw NO_FIELDS_KEYWORD;
  if (args.integerIn(3, 1, INT64_MAX, NOT_POSITIVE) !== args.count - 4) throw COUNT_MISMATCH;
  return { first: 4, end: args.count, step: 1 };
}

/** How a command writes a list of fields that may stand anywhere among its options. */
export interface FieldListSyntax {
  /** Where the options begin. */
  readonly start: number;
  /** The arguments that each field takes. */
  readonly step: number;
  /** For a count that is wrong, and for a FIELDS that has fewer than two arguments after it. */
  readonly badCount: CommandError;
  readonly cutShort: CommandError;
  /** For a FIELDS with nothing after it, if that is another error. */
  readonly noCount?: CommandError;
}

/** Finds the fields, and hands each other argument to `readOption`, which returns how many it took. */
export function fieldsAmongOptions(
  args: Args,
  { start, step, badCount, cutShort, noCount = cutShort }: FieldListSyntax,
  readOption: (index: number) => number,
): FieldRange {
  let fields: FieldRange | undefined;
  for (let i = start; i < args.count; ) {
    if (args.is(i, 'fields')) {
      if (fields) throw FIELDS_TWICE;
      if (i + 2 >= args.count) throw i + 1 === args.count ? noCount : cutShort;
      fields = { first: i + 2, end: i + 2 + step * args.integerIn(i + 1, 1, INT32_MAX, badCount), step };
      if (fields.end > args.count) throw TOO_FEW_ARGUMENTS;
      i = fields.end;
    } else {
      const taken = readOption(i);
      if (taken === 0) throw new CommandError(`ERR unknown argument: ${args.text(i)}`);
      i += taken;
    }
  }
  if (!fields) throw NO_FIELDS;
  return fields;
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
