import type { Int64 } from '../../../protocol/integer.ts';

// Timestamps are exact up to 2^63 - 1, since some applications count nanoseconds. Only those beyond 2^53 are bigints.
// A result, such as the end of the last bucket, may itself lie beyond 64 bits.

export function narrow(value: bigint): Int64 {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

export function plus(a: Int64, b: Int64): Int64 {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= Number.MAX_SAFE_INTEGER) return a + b;
  return narrow(BigInt(a) + BigInt(b));
}

export function minus(a: Int64, b: Int64): Int64 {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= Number.MAX_SAFE_INTEGER) return a - b;
  return narrow(BigInt(a) - BigInt(b));
}

export function earlier(a: Int64, b: Int64): Int64 {
  return a < b ? a : b;
}

export function later(a: Int64, b: Int64): Int64 {
  return a > b ? a : b;
}

/** A division of time into equal buckets, one of which starts at `alignment`. */
export interface Buckets {
  readonly duration: Int64;
  readonly alignment: Int64;
}

/** The start of the bucket that holds a time. That of the first bucket may be negative. */
export function bucketStart({ duration, alignment }: Buckets, time: Int64): Int64 {
  const offset = minus(time, alignment);
  const rest =
    typeof offset === 'number' && typeof duration === 'number'
      ? offset % duration
      : narrow(BigInt(offset) % BigInt(duration));
  return minus(time, rest < 0 ? plus(rest, duration) : rest);
}
