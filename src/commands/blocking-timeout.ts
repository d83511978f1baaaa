import type { Call } from '../engine/dispatch/call.ts';
import { CommandError } from '../protocol/command-error.ts';
import { INT64_MAX } from '../protocol/integer.ts';

const NOT_A_FLOAT = new CommandError('ERR timeout is not a float or out of range');
const NOT_AN_INTEGER = new CommandError('ERR timeout is not an integer or out of range');
const NEGATIVE = new CommandError('ERR timeout is negative');
const OUT_OF_RANGE = new CommandError('ERR timeout is out of range');

/** A blocking command's timeout, given in seconds with a fraction, in milliseconds. */
export function timeoutFromSeconds(call: Call, index: number): number {
  return checked(call, Math.ceil(call.args.double(index, NOT_A_FLOAT) * 1000));
}

export function timeoutFromMilliseconds(call: Call, index: number): number {
  return checked(call, call.args.integer(index, NOT_AN_INTEGER));
}

function checked({ time }: Call, timeoutMs: number): number {
  if (timeoutMs < 0) throw NEGATIVE;
  if (timeoutMs > 0 && timeoutMs + time.nowMs > INT64_MAX) throw OUT_OF_RANGE;
  return timeoutMs;
}
