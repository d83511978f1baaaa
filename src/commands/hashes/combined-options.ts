import type { Call } from '../../engine/dispatch/call.ts';
import type { FieldRange } from '../../keyspace/field-expiry.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { expiryUnitAt } from '../expiry-time.ts';
import { type FieldListSyntax, fieldExpiryAt, fieldsAmongOptions, TOO_FEW_ARGUMENTS } from './field-arguments.ts';

const FIELDS: FieldListSyntax = {
  start: 2,
  step: 1,
  badCount: new CommandError('ERR invalid number of fields'),
  cutShort: TOO_FEW_ARGUMENTS,
  noCount: wrongArity('hgetex'),
};
const PAIRS: FieldListSyntax = { ...FIELDS, step: 2, noCount: wrongArity('hsetex') };
const NO_TIME = new CommandError('ERR missing expire time');
const SEVERAL_CONDITIONS = new CommandError('ERR Only one of FXX or FNX arguments can be specified');

export interface CombinedOptions {
  readonly fields: FieldRange;
  readonly expiresAtMs: number | undefined;
  /** Whether the command's own keyword for TTLs is given. */
  readonly hasTtlKeyword: boolean;
  /** FXX or FNX: whether every field must exist, or none may. */
  readonly mustExist: boolean | undefined;
  /** Valkey's XX or NX: the same of the key. */
  readonly keyMustExist: boolean | undefined;
}

/** The options of HGETEX, which has PERSIST, or of HSETEX, which has KEEPTTL. They may come in any order. */
export function combinedOptionsOf(call: Call, ttlKeyword: 'persist' | 'keepttl'): CombinedOptions {
  const { args } = call;
  const sets = ttlKeyword === 'keepttl';
  let expiresAtMs: number | undefined;
  let hasTtlKeyword = false;
  let mustExist: boolean | undefined;
  let keyMustExist: boolean | undefined;
  const fields = fieldsAmongOptions(args, sets ? PAIRS : FIELDS, (index) => {
    const unit = expiryUnitAt(call, index);
    if (unit || args.is(index, ttlKeyword)) {
      if (hasTtlKeyword || expiresAtMs !== undefined)
        throw new CommandError(
          `ERR Only one of EX, PX, EXAT, PXAT or ${ttlKeyword.toUpperCase()} arguments can be specified`,
        );
      if (unit && index + 1 === args.count) throw NO_TIME;
      expiresAtMs = unit && fieldExpiryAt(call, index + 1, unit);
      hasTtlKeyword = !unit;
      return unit ? 2 : 1;
    }
    if (sets && keyMustExist === undefined && (args.is(index, 'xx') || args.is(index, 'nx'))) {
      keyMustExist = args.is(index, 'xx');
      return 1;
    }
    if (!sets || !(args.is(index, 'fxx') || args.is(index, 'fnx'))) return 0;
    if (mustExist !== undefined) throw SEVERAL_CONDITIONS;
    mustExist = args.is(index, 'fxx');
    return 1;
  });
  return { fields, expiresAtMs, hasTtlKeyword, mustExist, keyMustExist };
}
