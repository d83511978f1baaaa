import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, NOT_A_FLOAT, NOT_AN_INTEGER, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { addInt64, INT64_MAX, INT64_MIN, type Int64, toInt64 } from '../../protocol/integer.ts';
import {
  addLongDoubles,
  compareLongDoubles,
  formatLongDouble,
  isFiniteLongDouble,
  LONG_ZERO,
  type LongDouble,
  largestLongDouble,
  negateLongDouble,
  parseLongDouble,
} from '../../protocol/long-double.ts';
import { Slice } from '../../protocol/slice.ts';
import { StringType, type StringValue } from '../../values/string/string-value.ts';
import { EXPIRY_SYNTAX, type ExpiryUnit, expiryUnitAt, positiveExpiryAt } from '../expiry-time.ts';

const BAD_INTEGER_INCREMENT = new CommandError('ERR Increment is not an integer or out of range');
const BAD_INTEGER_LOWER = new CommandError('ERR LBOUND is not an integer or out of range');
const BAD_INTEGER_UPPER = new CommandError('ERR UBOUND is not an integer or out of range');
const CROSSED_BOUNDS = new CommandError("ERR LBOUND can't be greater than UBOUND");
const ENX_ALONE = new CommandError('ERR ENX flag requires an expiration');

/** INCREX's options. An index is the place of an option's value among the arguments, or 0 if it is not given. */
class Options {
  isFloat = false;
  incrementIndex = 0;
  lowerIndex = 0;
  upperIndex = 0;
  saturates = false;
  expiresAtMs: Int64 | undefined = undefined;
  persists = false;
  /** ENX: the expiry is only for a key that has none. */
  keepsOldTtl = false;

  constructor(call: Call) {
    const { args } = call;
    let unit: ExpiryUnit | undefined;
    let amountIndex = 0;
    for (let i = 2; i < args.count; i++) {
      const word = args.at(i);
      const hasValue = i + 1 < args.count;
      if (hasValue && this.incrementIndex === 0 && (word.is('byint') || word.is('byfloat'))) {
        this.isFloat = word.is('byfloat');
        this.incrementIndex = ++i;
      } else if (hasValue && this.lowerIndex === 0 && word.is('lbound')) this.lowerIndex = ++i;
      else if (hasValue && this.upperIndex === 0 && word.is('ubound')) this.upperIndex = ++i;
      else if (!this.saturates && word.is('saturate')) this.saturates = true;
      else if (!this.keepsOldTtl && !this.persists && word.is('enx')) this.keepsOldTtl = true;
      else if (!unit && !this.keepsOldTtl && !this.persists && word.is('persist')) this.persists = true;
      else {
        unit = hasValue && !unit && !this.persists ? expiryUnitAt(call, i) : undefined;
        if (!unit) throw SYNTAX_ERROR;
        amountIndex = ++i;
      }
    }
    if (this.keepsOldTtl && !unit) throw ENX_ALONE;
    this.expiresAtMs = unit && positiveExpiryAt(call, amountIndex, unit);
  }
}

function addInteger(call: Call, options: Options): void {
  const { args, db, reply } = call;
  const increment = options.incrementIndex === 0 ? 1 : args.int64(options.incrementIndex, BAD_INTEGER_INCREMENT);
  const lower = options.lowerIndex === 0 ? undefined : args.int64(options.lowerIndex, BAD_INTEGER_LOWER);
  const upper = options.upperIndex === 0 ? undefined : args.int64(options.upperIndex, BAD_INTEGER_UPPER);
  if (lower !== undefined && upper !== undefined && lower > upper) throw CROSSED_BOUNDS;
  const string = db.edit(args.at(1), StringType);
  const old = string ? string.toInteger() : 0;
  if (old === undefined) throw NOT_AN_INTEGER;

  const sum = addInt64(old, increment);
  let bounded = sum ?? (increment > 0 ? INT64_MAX : INT64_MIN);
  if (upper !== undefined && bounded > upper) bounded = upper;
  if (lower !== undefined && bounded < lower) bounded = lower;
  const applies = bounded === sum || options.saturates;
  const applied = bounded === sum ? increment : applies ? toInt64(BigInt(bounded) - BigInt(old)) : 0;
  if (applied === undefined) throw new CommandError('ERR applied increment would overflow');
  if (applies && !deletesAtOnce(call, options, string)) {
    const counter = string ?? db.editOrCreate(args.at(1), StringType);
    counter.setInteger(bounded);
    report(call, options, counter, 'incrby');
  }
  reply.array(2);
  reply.integer(applies ? bounded : old);
  reply.integer(applied);
}

function floatAt({ args }: Call, index: number, name: string): LongDouble | undefined {
  const value = index === 0 ? undefined : parseLongDouble(args.at(index));
  if (index !== 0 && !value) throw new CommandError(`ERR ${name} is not a valid float`);
  return value;
}

function addFloat(call: Call, options: Options): void {
  const { args, db, reply } = call;
  const increment = floatAt(call, options.incrementIndex, 'Increment') as LongDouble;
  if (!isFiniteLongDouble(increment)) throw new CommandError('ERR BYFLOAT increment cannot be Infinity');
  const lower = floatAt(call, options.lowerIndex, 'LBOUND');
  const upper = floatAt(call, options.upperIndex, 'UBOUND');
  if (lower && upper && compareLongDoubles(lower, upper) > 0) throw CROSSED_BOUNDS;
  const string = db.edit(args.at(1), StringType);
  const old = string ? parseLongDouble(string.bytes()) : LONG_ZERO;
  if (!old) throw NOT_A_FLOAT;
  if (!isFiniteLongDouble(old)) throw new CommandError('ERR value cannot be Infinity');

  const sum = addLongDoubles(old, increment);
  let bounded = isFiniteLongDouble(sum) ? sum : largestLongDouble(compareLongDoubles(sum, LONG_ZERO) < 0);
  if (upper && compareLongDoubles(bounded, upper) > 0) bounded = upper;
  if (lower && compareLongDoubles(bounded, lower) < 0) bounded = lower;
  const applies = bounded === sum || options.saturates;
  const applied = bounded === sum ? increment : applies ? addLongDoubles(bounded, negateLongDouble(old)) : LONG_ZERO;
  if (!isFiniteLongDouble(applied)) throw new CommandError('ERR applied increment would be Infinity');
  const text = formatLongDouble(applies ? bounded : old);
  if (applies && !deletesAtOnce(call, options, string))
    report(call, options, db.updateString(args.at(1), Slice.of(text)), 'incrbyfloat');
  reply.array(2);
  reply.doubleText(text);
  reply.doubleText(formatLongDouble(applied));
}

/** The expiry that the key is to get, if any. */
function newExpiry({ db }: Call, { expiresAtMs, keepsOldTtl }: Options, string?: StringValue): Int64 | undefined {
  return keepsOldTtl && string && db.expiryOf(string) !== undefined ? undefined : expiresAtMs;
}

/** Deletes the key if its new expiry has passed, and tells whether that is so. */
function deletesAtOnce(call: Call, options: Options, string: StringValue | undefined): boolean {
  const { args, db, effects } = call;
  const expiresAtMs = newExpiry(call, options, string);
  if (expiresAtMs === undefined || !db.isPast(expiresAtMs)) return false;
  if (db.delete(args.at(1))) effects.instead(effects.expiryCommand, args.at(1));
  return true;
}

/** Changes the TTL of a counter that has its new value, and reports both. */
function report(call: Call, options: Options, counter: StringValue, event: string): void {
  const { args, db, effects } = call;
  const expiresAtMs = newExpiry(call, options, counter);
  if (expiresAtMs !== undefined) db.setExpiry(counter, expiresAtMs);
  const lostTtl = options.persists && db.clearExpiry(counter);
  db.changed(counter, event);
  if (lostTtl || expiresAtMs !== undefined) db.notify(counter, lostTtl ? 'persist' : 'expire', 'g');
  if (!effects.isHeard) return;
  if (expiresAtMs !== undefined) effects.instead('SET', args.at(1), counter.bytes(), 'PXAT', expiresAtMs);
  else if (lostTtl) effects.instead('SET', args.at(1), counter.bytes());
  else effects.instead('SET', args.at(1), counter.bytes(), 'KEEPTTL');
}

export const increx = command({
  name: 'increx',
  summary: 'Add to a number within bounds, and set or remove its TTL. A missing key counts as 0.',
  syntax: `key [BYFLOAT increment | BYINT increment] [LBOUND lowerbound] [UBOUND upperbound] [SATURATE] [${EXPIRY_SYNTAX} | PERSIST] [ENX]`,
  since: '8.8.0',
  arity: -2,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'access', 'update'),
  run(call) {
    const options = new Options(call);
    if (options.isFloat) addFloat(call, options);
    else addInteger(call, options);
  },
});
