import type { Call } from '../engine/dispatch/call.ts';
import { CommandError } from '../protocol/command-error.ts';
import { addInt64, type Int64, toInt64 } from '../protocol/integer.ts';
import type { Value } from '../values/value.ts';

/** One of the four ways to say when something expires. */
export interface ExpiryUnit {
  /** As an option of SET. */
  readonly keyword: string;
  readonly unitMs: 1 | 1000;
  readonly isRelative: boolean;
}

export const EX: ExpiryUnit = { keyword: 'ex', unitMs: 1000, isRelative: true };
export const PX: ExpiryUnit = { keyword: 'px', unitMs: 1, isRelative: true };
export const EXAT: ExpiryUnit = { keyword: 'exat', unitMs: 1000, isRelative: false };
export const PXAT: ExpiryUnit = { keyword: 'pxat', unitMs: 1, isRelative: false };

export const EXPIRY_SYNTAX = 'EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds';

const UNITS = [EX, PX, EXAT, PXAT];

/** The unit that an option names, if it names one. */
export function expiryUnitAt({ args }: Call, index: number): ExpiryUnit | undefined {
  for (const unit of UNITS) if (args.is(index, unit.keyword)) return unit;
  return undefined;
}

/** Reads an amount of some unit as a Unix time in milliseconds. */
export function expiryAt(call: Call, index: number, { unitMs, isRelative }: ExpiryUnit): Int64 {
  const amount = call.args.int64(index);
  const isSmall = typeof amount === 'number' && Number.isSafeInteger(amount * unitMs);
  const amountMs = isSmall ? amount * unitMs : toInt64(BigInt(amount) * BigInt(unitMs));
  const atMs = amountMs !== undefined && isRelative ? addInt64(amountMs, call.time.nowMs) : amountMs;
  if (atMs === undefined) throw invalidExpireTime(call);
  return atMs;
}

/** The same, for commands that take only a positive amount. */
export function positiveExpiryAt(call: Call, index: number, unit: ExpiryUnit): Int64 {
  if (call.args.int64(index) <= 0) throw invalidExpireTime(call);
  return expiryAt(call, index, unit);
}

export function invalidExpireTime({ client }: Call): CommandError {
  return new CommandError(`ERR invalid expire time in '${client.command?.name}' command`);
}

/** Gives the command's first key, opened for editing, a TTL. A time that has passed deletes it. */
export function expireKey({ args, db, effects }: Call, value: Value, expiresAtMs: Int64): void {
  const key = args.at(1);
  if (db.isPast(expiresAtMs)) {
    db.delete(key);
    effects.instead(effects.expiryCommand, key);
  } else {
    db.setExpiry(value, expiresAtMs);
    db.changed(value, 'expire', 1, 'g');
    effects.instead('PEXPIREAT', key, expiresAtMs);
  }
}
